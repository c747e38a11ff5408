// Each worker fills a table of its own, and then they merge those. Where such tables would outgrow the input, the
// workers share the result's.

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>

#include "cpu/bins/term_reader.hpp"
#include "cpu/interpreter/tiles.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kStretch = 16 << 10;
/// All the copies of a table that is no larger fit in the first-level cache.
constexpr std::size_t kMostCopiedBytes = 4 << 10;
/// Each worker may have a table of the first size, however short the input. The second bounds them all together.
constexpr std::uint64_t kSmallTableBytes = 256 << 10;
constexpr std::uint64_t kMostOwnBytes = 256 << 20;
/// A worker clears or merges this much of the table at a time.
constexpr std::size_t kPartBytes = 16 << 10;
/// How many bytes it can clear or merge in the time that an item takes.
constexpr double kBytesPerItem = 16;

class Histogram {
 public:
  Histogram(const Kernel& kernel, const Context& context, Workers& workers)
      : binning_(kernel.binning),
        items_(context.launch.inputs),
        cell_bytes_(binning_.cells.item_bytes),
        bytes_(context.launch.outputs * cell_bytes_),
        table_(address_of(context.launch.buffers[binning_.table])),
        effort_(kernel, context, items_ + static_cast<std::uint64_t>(static_cast<double>(bytes_) / kBytesPerItem)) {
    const unsigned size = effort_.workers(items_ / kStretch);
    // An odd number of cache lines keeps the copies of a cell out of each other's way.
    if (bytes_ <= kMostCopiedBytes && items_ >= bytes_ * size) pitch_ = ((bytes_ / 64 + 1) | 1) * 64;
    const bool are_affordable = bytes_ <= kSmallTableBytes || bytes_ * size <= std::min(4 * items_, kMostOwnBytes);
    if (pitch_ != 0 || (size > 1 && are_affordable)) own_bytes_ = pitch_ != 0 ? kTableCopies * pitch_ : bytes_;

    // The shared arena goes back to the pool if it is large, and a worker's would not.
    Arena& shared = workers.shared_arena();
    const std::size_t room = own_bytes_ == 0 ? 0 : own_bytes_ / 64 * 64 + kApartBytes;
    auto* const tables = shared.take<std::byte>(size * room);
    members_ = {shared.take<Member>(size), size};
    workers.prepare_phases(size, [&](unsigned rank, Arena& arena) {
      std::construct_at(&members_[rank], TermReader(kernel, context, arena),
                        own_bytes_ != 0 ? tables + rank * room : table_,
                        own_bytes_ == 0 && size > 1 ? arena.make<HeldCells>(1) : nullptr);
    });
  }

  void run() {
    if (own_bytes_ == 0)
      for_each_part(1, [&](std::size_t at, std::size_t bytes) { std::memset(table_ + at, 0, bytes); });
    Tickets tickets;
    share(static_cast<unsigned>(members_.size()), static_cast<double>(items_),
          [&](unsigned rank) { fill(members_[rank], tickets); });
    if (own_bytes_ != 0) for_each_part(members_.size(), [&](std::size_t at, std::size_t bytes) { merge(at, bytes); });
  }

 private:
  struct alignas(64) Member {
    Member(const TermReader& own_reader, std::byte* cells, HeldCells* held_cells)
        : reader(own_reader), table(cells), held(held_cells) {}

    TermReader reader;
    std::byte* table;
    HeldCells* held;       ///< Null unless others share the table.
    bool has_run = false;  ///< There may be fewer threads than members.
  };

  /// A phase that takes as long as that many items.
  template <class Work>
  void share(unsigned workers, double items, const Work& work) const {
    if (workers == 1) return work(0);
    Workers::run_phase(effort_, workers, items / static_cast<double>(effort_.items()), work);
  }

  /// Calls `work(at, bytes)` for each part of the result, which it makes from so many `tables`.
  template <class Work>
  void for_each_part(std::size_t tables, const Work& work) const {
    const std::uint64_t parts = (bytes_ + kPartBytes - 1) / kPartBytes;
    const double items = static_cast<double>(bytes_ * tables) / kBytesPerItem;
    const unsigned workers = effort_.workers(std::min(parts, static_cast<std::uint64_t>(items) / kStretch));
    // Long stretches suit the processor's prefetcher; many of them balance the load.
    const std::uint64_t stretch = std::max<std::uint64_t>(parts / workers / 16, 1) * kPartBytes;
    Tickets tickets;
    share(workers, items, [&](unsigned /*rank*/) {
      for (std::uint64_t at = 0; (at = tickets.draw() * stretch) < bytes_;)
        for_each_tile(at, std::min(at + stretch, bytes_), kPartBytes, work);
    });
  }

  void fill(Member& member, Tickets& tickets) const {
    const BinSteps& steps = member.reader.steps();
    const auto add = [&](const Terms& terms) {
      if (member.held != nullptr) {
        steps.hold(terms, table_, *member.held);
      } else {
        steps.combine(terms, member.table, pitch_ / cell_bytes_);
      }
    };
    member.has_run = true;
    if (own_bytes_ != 0) std::memset(member.table, 0, own_bytes_);
    const std::uint64_t stretch = std::clamp<std::uint64_t>(items_ / kStretch / 256, 1, 16) * kStretch;
    for (std::uint64_t at = 0; (at = tickets.draw() * stretch) < items_;) {
      for_each_tile(at, std::min(at + stretch, items_), member.reader.tile(),
                    [&](std::uint64_t first, std::size_t count) { member.reader.read(first, count, add); });
    }
    if (member.held != nullptr) steps.release(table_, *member.held);
    for (std::size_t c = 1; pitch_ != 0 && c < kTableCopies; ++c)
      combine(member.table, member.table + c * pitch_, bytes_);
  }

  void merge(std::size_t at, std::size_t bytes) const {
    std::memcpy(table_ + at, members_[0].table + at, bytes);
    for (const Member& member : members_.subspan(1)) {
      if (member.has_run) combine(table_ + at, member.table + at, bytes);
    }
  }

  void combine(std::byte* cells, const std::byte* others, std::size_t bytes) const {
    binning_.merge(cells, cells, others, cells, bytes / cell_bytes_);
  }

  const Binning& binning_;
  std::uint64_t items_;
  std::size_t cell_bytes_;
  std::uint64_t bytes_;
  std::byte* table_;
  Effort effort_;
  std::size_t pitch_ = 0;      // in bytes, between the copies of a member's table; 0 if it has just one
  std::size_t own_bytes_ = 0;  // of each member's table; 0 if they use the result's
  std::span<Member> members_;
};

}  // namespace

void run_histogram(const Kernel& kernel, const Context& context, Workers& workers) {
  Histogram(kernel, context, workers).run();
}

}  // namespace upsweep::cpu
