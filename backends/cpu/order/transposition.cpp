#include "cpu/order/transposition.hpp"

#include <algorithm>

namespace upsweep::cpu {
namespace {

constexpr std::size_t kMostPatchItems = 8192;
constexpr std::size_t kWidestPatch = 128;

/// Some rows and columns, which lie in a batch a row at a time. The rows of all the matrices are counted together.
struct Patch {
  Member& member;
  const backend::Lines& lines;
  std::uint64_t height;  ///< Of one matrix.
  std::uint64_t top;
  std::uint64_t bottom;
  std::uint64_t left;
  std::size_t width;

  /// Calls `visit(index, count, position in the batch)` for each run of neighbouring indices.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for_each_tile(top, bottom, width == lines.stride ? bottom - top : 1, [&](std::uint64_t row, std::size_t rows) {
      visit(row * lines.stride + left, rows * width, (row - top) * width);
    });
  }

  /// Calls `visit(moves, in the batch, pitch there, in the copy, count)` for each field of each line.
  template <class Visit>
  void for_each_line(const Column* copy, const Visit& visit) const {
    const std::span fields = member.port.kernel().fields;
    for (std::uint64_t row = top, count = 0; row < bottom; row += count) {
      count = std::min(height - row % height, bottom - row);
      const std::uint64_t first = (row / height * lines.stride + left) * lines.length + row % height;
      for (std::size_t f = 0; f < fields.size(); ++f) {
        const std::size_t bytes = fields[f].item_bytes;
        for (std::size_t c = 0; c < width; ++c) {
          visit(fields[f], member.batch.items()[f] + ((row - top) * width + c) * bytes,
                static_cast<std::ptrdiff_t>(width * bytes), copy[f].at(first + c * lines.length), count);
        }
      }
    }
  }
};

template <class Work>
void share_patches(const Team& team, const backend::Lines& lines, std::uint64_t height, const Work& work) {
  const std::size_t items = std::min(team.members()[0].batch.capacity(), kMostPatchItems);
  const auto width = std::min<std::uint64_t>({lines.stride, kWidestPatch, items});
  const std::uint64_t strips = (lines.stride + width - 1) / width;
  const std::uint64_t rows = lines.count / lines.stride * height;
  const std::size_t depth = items / width;
  team.share((rows + depth - 1) / depth * strips, lines.count * height, [&](Member& member, std::uint64_t piece) {
    const std::uint64_t top = piece / strips * depth;
    const std::uint64_t left = piece % strips * width;
    work(member,
         Patch{member, lines, height, top, std::min(top + depth, rows), left, std::min(width, lines.stride - left)});
  });
}

}  // namespace

void load_columns(const Team& team, const backend::Lines& lines, const Column* copy) {
  share_patches(team, lines, lines.length, [&](Member& member, const Patch& patch) {
    patch.for_each_run([&](std::uint64_t first, std::size_t count, std::size_t at) {
      member.port.read({}, first, count, member.batch.items(), at);
    });
    patch.for_each_line(copy, [](const Moves& moves, std::byte* in_batch, std::ptrdiff_t pitch, std::byte* in_copy,
                                 std::size_t count) { moves.pick(in_batch, pitch, in_copy, count); });
  });
}

void store_columns(const Team& team, const backend::Lines& lines, std::uint64_t kept, const Column* copy) {
  share_patches(team, lines, kept, [&](Member& member, const Patch& patch) {
    patch.for_each_line(copy, [](const Moves& moves, std::byte* in_batch, std::ptrdiff_t pitch, std::byte* in_copy,
                                 std::size_t count) { moves.spread(in_copy, in_batch, pitch, count); });
    patch.for_each_run([&](std::uint64_t first, std::size_t count, std::size_t at) {
      member.port.write({}, first, count, member.batch.items(), at);
    });
  });
}

}  // namespace upsweep::cpu
