// Merges of runs in memory, and the merge sort. A merge is halved along its merge path until a part fits in a batch.

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/order/line.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

/// A batch that merges without lanes. The larger it is, the fewer are the searches between batches.
constexpr std::size_t kWordMergeBytes = 768 << 10;

struct Merge {
  Place a;
  Place b;
  Place out;
  std::uint64_t a_count;
  std::uint64_t b_count;
  std::uint64_t kept;  ///< How many of the first items to write. It may be more than there are.

  [[nodiscard]] std::uint64_t count() const { return a_count + b_count; }
};

/// The halves take each item once, whatever the order says.
std::pair<Merge, Merge> halves_of(Member& member, const Merge& merge) {
  const std::uint64_t half = merge.count() / 2;
  std::uint64_t low = half - std::min(half, merge.b_count);
  for (std::uint64_t high = std::min(half, merge.a_count); low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    member.port.read(merge.a, middle, 1, member.batch.items(), 0);
    member.port.read(merge.b, half - 1 - middle, 1, member.batch.items(), 1);
    if (member.batch.is_second_first()) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return {{merge.a, merge.b, merge.out, low, half - low, merge.kept},
          {merge.a.from(low), merge.b.from(half - low), merge.out.from(half), merge.a_count - low,
           merge.b_count - (half - low), merge.kept - std::min(half, merge.kept)}};
}

void merge_alone(Member& member, const Merge& merge) {
  const std::uint64_t kept = std::min(merge.kept, merge.count());
  if (kept == 0 || merge.a_count == 0 || merge.b_count == 0) {
    copy_items(member, merge.a_count != 0 ? merge.a : merge.b, merge.out, 0, kept);
  } else if (merge.count() > member.batch.capacity()) {
    const auto [first, second] = halves_of(member, merge);
    merge_alone(member, first);
    merge_alone(member, second);
  } else {
    const Arrays items = member.batch.items();
    member.port.read(merge.a, 0, merge.a_count, items, 0);
    member.port.read(merge.b, 0, merge.b_count, items, merge.a_count);
    member.batch.merge(merge.a_count, merge.count());
    member.port.write(merge.out, 0, kept, items, 0);
  }
}

/// Runs `merge_at(m)` for each m below `merges`. They have `items` in all.
template <class MergeAt>
void merge_all(const Team& team, std::uint64_t merges, std::uint64_t items, const MergeAt& merge_at) {
  // Each thread finds its part by the same halvings, so they all agree on the cuts.
  const std::uint64_t parts = std::bit_ceil(team.pieces(items) / merges);
  team.share(merges * parts, items, [&](Member& member, std::uint64_t piece) {
    Merge merge = merge_at(piece / parts);
    for (std::uint64_t bit = parts / 2; bit != 0; bit /= 2) {
      const auto [first, second] = halves_of(member, merge);
      merge = (piece & bit) != 0 ? second : first;
    }
    merge_alone(member, merge);
  });
}

}  // namespace

void merge_sort(const Team& team, const LongLine& line) {
  const std::uint64_t length = line.length;
  // Runs of one length, and a power of two of them, leave no merge lopsided.
  const std::uint64_t capacity = team.members()[0].batch.capacity();
  std::uint64_t runs = std::bit_ceil((length + capacity - 1) / capacity);
  const std::uint64_t first_run = (length + runs - 1) / runs;
  // The last pass may not read what it writes over.
  const auto place_of = [&](std::uint64_t count) -> const Place& {
    if (count == 1) return line.out;
    return std::countr_zero(count) % 2 == 1 ? line.own : line.shared;
  };
  const auto kept_by = [&](std::uint64_t count) { return count == 1 ? line.kept : length; };

  team.share((length + first_run - 1) / first_run, length, [&](Member& member, std::uint64_t r) {
    const std::size_t count = std::min(first_run, length - r * first_run);
    member.port.read(line.in, r * first_run, count, member.batch.items(), 0);
    member.batch.sort(count);
    member.port.write(place_of(runs), r * first_run, std::min(count, kept_by(runs)), member.batch.items(), 0);
  });
  for (std::uint64_t run = first_run; runs > 1; run *= 2, runs /= 2) {
    merge_all(team, (length + 2 * run - 1) / (2 * run), length, [&](std::uint64_t m) {
      const std::uint64_t a = 2 * m * run;
      const std::uint64_t b = std::min(a + run, length);
      return Merge{place_of(runs).from(a),    place_of(runs).from(b), place_of(runs / 2).from(a), b - a,
                   std::min(run, length - b), kept_by(runs / 2)};
    });
  }
}

void run_merge(const Kernel& kernel, const Context& context, Workers& workers) {
  const backend::Launch& launch = context.launch;
  const Effort effort(kernel, context);
  const std::size_t batch =
      kernel.ordering.words.size() == 1 ? kernel.ordering.batch_of(kWordMergeBytes) : kMergedBatch;
  const Team team(kernel, context, workers, workers.shared_arena(), effort,
                  {std::min<std::uint64_t>(launch.outputs, batch)});
  merge_all(team, 1, launch.outputs, [&](std::uint64_t /*only*/) {
    return Merge{{}, {.is_second = true}, {}, launch.inputs, launch.outputs - launch.inputs, launch.outputs};
  });
}

}  // namespace upsweep::cpu
