// Shares out the lines of a sort or a top_k. Short ones are sorted together in a batch, a longer one by one thread, and
// one that would hold the others up by the whole team.

#include <algorithm>
#include <atomic>

#include "cpu/order/line.hpp"
#include "cpu/order/tables.hpp"
#include "cpu/order/transposition.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

/// A batch may be this large where it spares a line a split, or holds only a small share of all the items.
constexpr std::size_t kMostBatchBytes = 2 << 20;
constexpr std::size_t kFewestBatches = 512;
constexpr std::size_t kModestBatchBytes = 256 << 10;
/// Short lines share a batch up to this many items.
constexpr std::size_t kMostGrouped = 2048;
/// A top_k sorts a line whole unless that has this many items for each that is kept.
constexpr std::size_t kFewestForEachKept = 4;
constexpr std::size_t kShortestSelected = 64;
/// Threads share a line only in parts whose winners are a small share of it.
constexpr std::size_t kFewestInPartForEachKept = 32;

class Sort {
 public:
  Sort(const Kernel& kernel, const Context& context, Workers& workers)
      : kernel_(kernel),
        launch_(context.launch),
        lines_(launch_.lines),
        items_(items_of(kernel, launch_)),
        has_columns_(kernel.program.layout == ir::Layout::columns),
        has_segments_(has_segments(kernel)),
        kept_(lines_.kept != 0 ? lines_.kept : lines_.length),
        selects_(lines_.length >= std::max(kFewestForEachKept * kept_, kShortestSelected) &&
                 kept_ <= kernel.ordering.batch_of(kMostBatchBytes) / 2),
        effort_(kernel, context),
        shared_(workers.shared_arena()),
        team_(kernel, context, workers, shared_, effort_, needs()),
        most_alone_(team_.largest_share(items_, has_segments_ ? 1 : lines_.count)) {
    if (has_columns_) copy_.items = items_;
  }

  void run() {
    selects_ ? plan_selection() : plan_sort();
    allocate({&copy_, &spare_}, kernel_, launch_, shared_);
    if (has_columns_) load_columns(team_, lines_, copy_.columns);
    selects_ ? select_lines() : sort_lines();
    if (has_columns_) store_columns(team_, lines_, kept_, copy_.columns);
  }

 private:
  struct Extent {
    std::uint64_t line;
    std::uint64_t first;
    std::uint64_t length;
  };

  [[nodiscard]] std::size_t batch_for_sort() const {
    const Ordering& ordering = kernel_.ordering;
    const std::size_t most = ordering.has_key() ? ordering.batch_of(kMostBatchBytes) : kMergedBatch;
    if (lines_.length <= most) return std::max<std::uint64_t>(lines_.length, kMostGrouped);
    return std::min<std::uint64_t>(
        std::max<std::uint64_t>(items_ / kFewestBatches, ordering.batch_of(kModestBatchBytes)), most);
  }

  [[nodiscard]] Needs needs() const {
    const std::size_t batch =
        std::min<std::uint64_t>(items_, selects_ ? selection_capacity(kernel_, kept_) : batch_for_sort());
    const bool may_split =
        !selects_ && kernel_.ordering.has_key() && lines_.length > std::min(batch, kPiecesEach * kSmallestPiece);
    return {batch, may_split ? lines_.length : 0};
  }

  [[nodiscard]] Place in() const { return {has_columns_ ? copy_.columns : nullptr}; }
  [[nodiscard]] bool packs_output() const { return lines_.kept != 0 && !has_columns_; }
  [[nodiscard]] Place out(std::uint64_t line, std::uint64_t first) const {
    return in().from(packs_output() ? line * kept_ : first);
  }

  /// Calls `visit(member, line, starts)` for all the lines, as LineReader does.
  template <class Visit>
  void share_lines(const Visit& visit) const {
    const std::uint64_t work = items_ + lines_.count;
    // Lines differ, so the pieces are smaller than usual.
    const std::uint64_t pieces =
        team_.size() == 1 ? 1 : std::min(kPiecesEach * team_.pieces(work), work / kSmallestPiece);
    team_.share(pieces, items_, [&](Member& member, std::uint64_t piece) {
      LineReader& reader = member.lines;
      const std::uint64_t first = piece == 0 ? 0 : reader.line_after(work * piece / pieces);
      const std::uint64_t end = piece + 1 == pieces ? lines_.count : reader.line_after(work * (piece + 1) / pieces);
      reader.for_each(first, end, [&](std::uint64_t line, auto starts) { visit(member, line, starts); });
    });
  }

  void plan_selection() {
    const std::uint64_t most = lines_.length / (kFewestInPartForEachKept * kept_ + kSmallestPiece);
    parts_ = std::max<std::uint64_t>(std::min(team_.pieces(items_) / 2 / lines_.count, most), 1);
    if (parts_ > 1) spare_.items = lines_.count * parts_ * kept_;
  }

  /// The winners of a line's parts, in order, are a shorter line with the same winners.
  void select_lines() const {
    const std::uint64_t length = lines_.length;
    if (parts_ == 1) {
      share_lines([&](Member& member, std::uint64_t line, std::span<const std::uint64_t> starts) {
        for (const std::uint64_t first : starts.first(starts.size() - 1))
          select(member, in().from(first), length, out(line++, first), kept_);
      });
      return;
    }
    team_.share(lines_.count * parts_, items_, [&](Member& member, std::uint64_t piece) {
      const auto start_of = [&](std::uint64_t part) { return piece / parts_ * length + length * part / parts_; };
      const std::uint64_t first = start_of(piece % parts_);
      select(member, in().from(first), start_of(piece % parts_ + 1) - first, {spare_.columns, piece * kept_}, kept_);
    });
    team_.share(lines_.count, spare_.items, [&](Member& member, std::uint64_t line) {
      select(member, {spare_.columns, line * parts_ * kept_}, parts_ * kept_, out(line, line * length), kept_);
    });
  }

  /// Lists the lines that the team takes together, and finds the longest of all.
  void survey() {
    std::atomic<std::size_t> count = 0;
    std::atomic<std::uint64_t> longest = has_segments_ ? 0 : lines_.length;
    auto* const extents = shared_.take<Extent>(items_ / most_alone_);
    if (has_segments_ || lines_.length > most_alone_) {
      share_lines([&](Member& /*member*/, std::uint64_t line, std::span<const std::uint64_t> starts) {
        std::uint64_t most = 0;
        for (std::size_t l = 0; l + 1 < starts.size(); ++l) {
          const std::uint64_t length = starts[l + 1] - starts[l];
          most = std::max(most, length);
          if (length > most_alone_) extents[count++] = {line + l, starts[l], length};
        }
        for (std::uint64_t known = longest; known < most && !longest.compare_exchange_weak(known, most);) {
        }
      });
    }
    long_lines_ = {extents, count};
    longest_ = longest;
  }

  void plan_sort() {
    const std::uint64_t most_in_batch = std::min<std::uint64_t>(team_.members()[0].batch.capacity(), most_alone_);
    if (lines_.length <= most_in_batch) return;
    survey();
    if (longest_ <= most_in_batch) return;
    // Where it takes less memory, a thread has the same room for each of its lines.
    const std::uint64_t rooms = long_lines_.size() == lines_.count ? 1 : team_.size();
    const bool is_all_at_home =
        std::ranges::all_of(kernel_.ordering.homes, [](auto& home) { return home.has_value(); });
    const std::uint64_t room = 2 * rooms * longest_ <= items_ ? rooms * longest_ : items_;
    if (!has_columns_) copy_.items = room;
    spare_.uses_homes = room == items_ || (has_columns_ && is_all_at_home);
    spare_.items = spare_.uses_homes ? items_ : room;
  }

  void sort_line(const Team& team, const Extent& extent) const {
    const auto place_in = [&](const Table& table) {
      return Place{table.columns, table.items == items_ ? extent.first : team.members()[0].rank * longest_};
    };
    const LongLine line{in().from(extent.first),
                        out(extent.line, extent.first),
                        place_in(has_columns_ ? spare_ : copy_),
                        place_in(has_columns_ ? copy_ : spare_),
                        extent.length,
                        std::min(kept_, extent.length),
                        has_columns_ || launch_.is_in_place,
                        !has_columns_ && spare_.uses_homes && kernel_.ordering.is_stored_at_home};
    kernel_.ordering.has_key() ? radix_sort(team, line) : merge_sort(team, line);
  }

  void sort_group(Member& member, std::uint64_t line, std::uint64_t first, Batch::Bounds bounds) const {
    Batch& batch = member.batch;
    std::size_t count = bounds.back();
    if (count == 0) return;
    member.port.read(in(), first, count, batch.items(), 0);
    for (std::size_t b = 1; b < bounds.size() && kernel_.program.has_positions; ++b)
      member.port.number(batch.items(), bounds[b - 1], 0, bounds[b] - bounds[b - 1]);
    batch.sort(bounds);
    if (packs_output()) {
      count = 0;
      for (const std::uint32_t start : bounds.first(bounds.size() - 1)) {
        for (std::uint32_t i = 0; i < kept_; ++i) batch.picks()[count++] = start + i;
      }
      batch.keep_picked(count);
    }
    member.port.write(out(line, first), 0, count, batch.items(), 0);
  }

  void sort_lines() const {
    for (const Extent& extent : long_lines_) sort_line(team_, extent);
    if (long_lines_.size() == lines_.count) return;
    share_lines([&](Member& member, std::uint64_t line, std::span<const std::uint64_t> starts) {
      std::uint32_t* const bounds = member.lines.bounds();
      for (std::size_t l = 0, count = 0; l + 1 < starts.size(); l += count) {
        const std::uint64_t length = starts[l + 1] - starts[l];
        count = 1;
        if (length > most_alone_) continue;
        if (length > member.batch.capacity()) {
          sort_line(Team(member), {line + l, starts[l], length});
          continue;
        }
        while (l + count + 1 < starts.size() && starts[l + count + 1] - starts[l] <= kMostGrouped) ++count;
        for (std::size_t b = 0; b <= count; ++b) bounds[b] = static_cast<std::uint32_t>(starts[l + b] - starts[l]);
        sort_group(member, line + l, starts[l], {bounds, count + 1});
      }
    });
  }

  const Kernel& kernel_;
  const backend::Launch& launch_;
  const backend::Lines& lines_;
  std::uint64_t items_;
  bool has_columns_;
  bool has_segments_;
  std::uint64_t kept_;
  bool selects_;
  Effort effort_;
  Arena& shared_;
  Team team_;
  std::uint64_t most_alone_;
  std::span<const Extent> long_lines_;
  std::uint64_t longest_ = 0;
  std::uint64_t parts_ = 1;  // of each line of a selection
  Table copy_;
  Table spare_;
};

}  // namespace

void run_sort(const Kernel& kernel, const Context& context, Workers& workers) {
  if (context.launch.lines.count != 0) Sort(kernel, context, workers).run();
}

}  // namespace upsweep::cpu
