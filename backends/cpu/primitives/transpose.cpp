// A map in which some streams lie end to end down the columns. A thread takes a patch of one matrix, and keeps a copy
// of each of those streams in which the patch's rows lie end to end. The function then finds nothing but plain streams.

#include <algorithm>
#include <cstring>
#include <span>

#include "cpu/interpreter/tiles.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kLine = 64;
/// A patch stays in the second-level cache, and takes a few whole lines of each column.
constexpr std::size_t kPatchBytes = 128 << 10;
constexpr std::size_t kColumnBytes = 4 * kLine;
/// Only whole lines are written around the caches, so the columns of such an output are longer.
constexpr std::size_t kStreamedColumnBytes = 16 * kLine;
/// That are turned at once, on their way there.
constexpr std::size_t kStreamedColumns = 16;
/// The rows of a narrower matrix are taken several at a time.
constexpr std::uint64_t kNarrow = 128;

struct Patch {
  std::uint64_t first;
  std::size_t rows;
  std::size_t columns;
};

/// How the matrices are cut into patches.
class Grid {
 public:
  Grid(const Kernel& kernel, const backend::Lines& columns, std::size_t column_bytes) : columns_(columns) {
    std::size_t bytes = 1;
    for (const Kernel::Across& stream : kernel.across)
      bytes = std::max<std::size_t>(bytes, kernel.program.slots[stream.slot].item_bytes);
    const std::size_t items = std::max<std::size_t>(kPatchBytes / bytes, 1);
    const std::uint64_t usual_height = std::max<std::size_t>(column_bytes / bytes, 4);
    width =
        std::min({columns.stride, std::max<std::uint64_t>(items / std::min(usual_height, columns.length) / 16 * 16, 16),
                  std::uint64_t{1024}});
    height = std::min(columns.length, std::max<std::uint64_t>(items / width / 16 * 16, usual_height));
    if (is_narrow()) height = std::min<std::uint64_t>(height, 4096 / width / 4 * 4);
  }

  [[nodiscard]] bool is_narrow() const { return columns_.stride < kNarrow && width == columns_.stride; }
  [[nodiscard]] std::uint64_t patches() const { return columns_.count / columns_.stride * down() * along(); }

  [[nodiscard]] Patch patch(std::uint64_t number) const {
    const std::uint64_t column = number % along() * width;
    const std::uint64_t row = number / along() % down() * height;
    return {(number / along() / down() * columns_.length + row) * columns_.stride + column,
            std::min(height, columns_.length - row), std::min(width, columns_.stride - column)};
  }

  std::uint64_t height;
  std::uint64_t width;

 private:
  [[nodiscard]] std::uint64_t down() const { return (columns_.length + height - 1) / height; }
  [[nodiscard]] std::uint64_t along() const { return (columns_.stride + width - 1) / width; }

  const backend::Lines& columns_;
};

/// One thread's copy of one stream's patch.
class Copy {
 public:
  Copy(const Kernel& kernel, const Kernel::Across& stream, const Context& context, const Grid& grid, Arena& arena,
       StreamingCopy streaming)
      : kernel_(kernel),
        slot_(stream.slot),
        bytes_(kernel.program.slots[slot_].item_bytes),
        pitch_(grid.is_narrow() ? grid.width * bytes_ : (grid.width * bytes_ + kLine - 1) / kLine * kLine | kLine),
        origin_(address_of(context.launch.buffers[slot_])),
        places_(stream.place, nullptr, context, arena, grid.width),
        starts_(arena.take<std::uint32_t>(grid.width)),
        rows_(arena.take<std::byte>(grid.height * pitch_)),
        streaming_(is_read() || grid.height * bytes_ < kColumnBytes ? nullptr : streaming),
        columns_(arena.take<std::byte>(streaming_ != nullptr ? kStreamedColumns * grid.height * bytes_ : 0)) {}

  [[nodiscard]] bool is_streamed() const { return streaming_ != nullptr; }

  [[nodiscard]] bool is_read() const { return kernel_.program.slots[slot_].role == ir::Role::read; }

  /// Has the stream's item `first` be the start of that row.
  void bind(std::span<backend::Binding> buffers, std::uint64_t first, std::size_t row) const {
    buffers[slot_] = moved_binding(rows_ + row * pitch_, first * bytes_, 0);
  }

  /// From the stream or to it, as its role is.
  void move(const Patch& patch) {
    places_.run(patch.first, patch.columns);
    const std::span places(reinterpret_cast<const std::uint64_t*>(places_.result(0)), patch.columns);
    if (is_streamed()) {
      stream(places, patch.rows);
      return;
    }
    const auto [lowest, highest] = std::ranges::minmax(places);
    const bool are_near = highest - lowest <= UINT32_MAX;
    for_each_tile(
        0, patch.columns, are_near ? patch.columns : 1, [&, low = lowest](std::uint64_t column, std::size_t count) {
          const std::uint64_t start = are_near ? low : places[column];
          for (std::size_t c = 0; c < count; ++c) starts_[c] = static_cast<std::uint32_t>(places[column + c] - start);
          move({origin_ + start * bytes_, rows_ + column * bytes_, starts_, count, patch.rows, bytes_, pitch_});
        });
  }

  /// Starts to bring some columns of the next patch into the cache.
  void look_at(const Patch& next) {
    places_.run(next.first, next.columns);
    next_ = next;
  }
  void prefetch(std::size_t row, std::size_t rows) const {
    const auto* const places = reinterpret_cast<const std::uint64_t*>(places_.result(0));
    for (std::size_t c = next_.columns * row / rows; c < next_.columns * (row + 1) / rows; ++c) {
      for (std::size_t at = 0; at < next_.rows * bytes_; at += kLine)
        __builtin_prefetch(origin_ + places[c] * bytes_ + at, 0, 2);
    }
  }

 private:
  void stream(std::span<const std::uint64_t> places, std::size_t rows) const {
    for_each_tile(0, places.size(), kStreamedColumns, [&](std::uint64_t column, std::size_t count) {
      for (std::size_t c = 0; c < count; ++c) starts_[c] = static_cast<std::uint32_t>(c * rows);
      move({columns_, rows_ + column * bytes_, starts_, count, rows, bytes_, pitch_});
      for (std::size_t c = 0; c < count; ++c)
        streaming_(origin_ + places[column + c] * bytes_, columns_ + starts_[c] * bytes_, rows * bytes_);
    });
  }

  // The steps for words may spill past a group that is no multiple of four.
  void move(Transposition moved) const {
    const std::size_t rows = moved.planes;
    if (bytes_ == 4) moved.planes -= rows % 4;
    (is_read() ? kernel_.transposes.to_planes : kernel_.transposes.from_planes)(moved);
    for (std::size_t row = moved.planes; row < rows; ++row) {
      std::byte* const flat = moved.flat + row * bytes_;
      std::byte* const planar = moved.planar + row * pitch_;
      is_read() ? words_.gather(flat, moved.starts, planar, moved.groups)
                : words_.scatter(planar, moved.starts, flat, moved.groups);
    }
  }

  const Kernel& kernel_;
  Moves words_ = moves_for(ir::Type::u32);
  std::size_t slot_;
  std::size_t bytes_;
  std::size_t pitch_;
  std::byte* origin_;
  Frame places_;
  std::uint32_t* starts_;
  std::byte* rows_;
  StreamingCopy streaming_;
  std::byte* columns_;
  Patch next_{};
};

/// The frame finds the copies through `buffers`.
void map_patch(const Kernel& kernel, const Context& context, const Grid& grid, std::uint64_t number, Frame& frame,
               std::span<Copy> copies, std::span<backend::Binding> buffers) {
  const std::uint64_t stride = context.launch.lines.stride;
  const std::uint64_t ahead = std::max<std::uint64_t>(kItemsAhead / grid.width, 1) * stride;
  const auto prefetches = [&](const Copy& copy) { return context.is_cold && !copy.is_streamed(); };
  const Patch patch = grid.patch(number);
  const Patch next = grid.patch(std::min(number + 1, grid.patches() - 1));
  for (Copy& copy : copies) {
    if (copy.is_read()) copy.move(patch);
    if (prefetches(copy)) copy.look_at(copy.is_read() ? next : patch);
  }
  const std::size_t runs = grid.is_narrow() ? 1 : patch.rows;
  for (std::size_t row = 0; row < runs; ++row) {
    const std::uint64_t first = patch.first + row * stride;
    for (const Copy& copy : copies) {
      copy.bind(buffers, first, row);
      if (prefetches(copy)) copy.prefetch(row, runs);
    }
    if (context.is_cold) frame.prefetch(first + ahead, patch.columns);
    for_each_tile(first, first + patch.rows / runs * patch.columns, kernel.tile,
                  [&](std::uint64_t item, std::size_t count) { frame.run(item, count); });
  }
  for (Copy& copy : copies) {
    if (!copy.is_read()) copy.move(patch);
  }
}

}  // namespace

void run_transpose(const Kernel& kernel, const Context& context, Workers& workers) {
  const bool writes_across = std::ranges::any_of(kernel.across, [&](const Kernel::Across& stream) {
    return ir::is_written(kernel.program.slots[stream.slot].role);
  });
  const Grid grid(kernel, context.launch.lines,
                  writes_across && context.streaming != nullptr ? kStreamedColumnBytes : kColumnBytes);
  Tickets tickets;
  workers.run(Effort(kernel, context), grid.patches(), [&](const Worker& worker) {
    backend::Launch launch = context.launch;
    const std::span buffers(worker.arena.make<backend::Binding>(launch.buffers.size()), launch.buffers.size());
    std::ranges::copy(launch.buffers, buffers.begin());
    launch.buffers = buffers;
    const Context own{launch, context.is_cold, writes_across ? nullptr : context.streaming, context.native,
                      worker.count == 1};
    Frame frame(kernel.store, context.native.store, own, worker.arena, kernel.tile);
    const std::span copies(worker.arena.take<Copy>(kernel.across.size()), kernel.across.size());
    for (std::size_t c = 0; c < copies.size(); ++c)
      std::construct_at(&copies[c], kernel, kernel.across[c], own, grid, worker.arena, context.streaming);

    const std::uint64_t stretch = std::clamp<std::uint64_t>(grid.patches() / 256, 1, 16);
    Assignment assignment(worker, (grid.patches() + stretch - 1) / stretch, tickets, worker.is_dealt);
    for (std::uint64_t drawn = 0; assignment.take(drawn);) {
      for (std::uint64_t number = drawn * stretch; number < std::min((drawn + 1) * stretch, grid.patches()); ++number) {
        map_patch(kernel, own, grid, number, frame, copies, buffers);
      }
    }
  });
}

}  // namespace upsweep::cpu
