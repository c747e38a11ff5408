// Neighbouring items of a map take neighbouring columns, so each row is read in one piece. Level k holds the totals of
// the aligned blocks of 8^k rows within each bin. Such a block is kept at its first position over 8^k, which no other
// has. A last map folds each bin's blocks, from the largest down.

#include "compose/row_groups.hpp"

#include <bit>
#include <tuple>

#include "compose/accumulators.hpp"
#include "compose/segments.hpp"

namespace upsweep::detail {
namespace {

constexpr unsigned kLevelBits = 3;

/// Records the read of one of some nodes in a row.
using Nodes = InlineFunction<Refs(Index number)>;

class Levels {
 public:
  Levels(Steps& steps, const Grouping& rows, const Stash& offsets, const Fold& fold, const Survey& survey)
      : rows_(rows),
        offsets_(offsets),
        fold_(fold),
        survey_(survey),
        nodes_(steps, survey.fields, first_of(top() + 1)) {}

  void add_steps(Steps& steps) const {
    for (unsigned level = 1; level <= top(); ++level) {
      const std::size_t count = level_at(level).size();
      steps.add({ir::Kind::map, count, count}, [&](Trace& trace) { record_level(trace, level); });
    }
    const std::size_t results = (offsets_.size() - 1) * rows_.width();
    steps.add({ir::Kind::map, results, results}, [&](Trace& trace) { record_results(trace); });
  }

 private:
  [[nodiscard]] std::size_t row_count() const { return rows_.keys().size(); }
  [[nodiscard]] unsigned top() const { return static_cast<unsigned>(std::bit_width(row_count() / 2)) / kLevelBits; }

  /// Where a level, from 1 up, starts among the nodes.
  [[nodiscard]] std::size_t first_of(unsigned level) const {
    return level <= 1 ? 0 : first_of(level - 1) + (row_count() >> kLevelBits * (level - 1)) * rows_.width();
  }
  [[nodiscard]] Stash level_at(unsigned level) const {
    return nodes_.slice(first_of(level), first_of(level + 1) - first_of(level));
  }

  Refs total(Trace& trace, const Nodes& nodes, Index first, unsigned height) const {
    if (height == 0) return nodes(first);
    const Refs left = total(trace, nodes, first, height - 1);
    const Index middle = first + Index(trace.constant(Type::u64, 1U << (height - 1)));
    return fold_.combine(trace, left, total(trace, nodes, middle, height - 1));
  }

  void record_level(Trace& trace, unsigned level) const {
    trace.begin(Stage::store);
    const Index node(trace.own_index());
    const Index column = node % rows_.width();
    const std::size_t length = std::size_t{1} << kLevelBits * level;
    const Index covered = node / rows_.width() * length + (length - 1);
    const Bounds bin = bounds_between(trace, offsets_, as_index(trace, rows_.keys().at(trace, covered)));
    const Index position = (covered - bin.place) & ~(length - 1);
    // The rows that name no bin come last, where the offsets end.
    when(position + length <= bin.length && bin.length <= row_count(), [&] {
      const Stash below = level_at(level - 1);
      const Nodes nodes = [&](Index number) {
        return level == 1 ? rows_.item_at(trace, number, column) : below.at(trace, number * rows_.width() + column);
      };
      const Index first = (bin.place + position) >> kLevelBits * (level - 1);
      level_at(level).set(trace, node, total(trace, nodes, first, kLevelBits));
    });
  }

  void record_results(Trace& trace) const {
    trace.begin(Stage::store);
    const Index result(trace.own_index());
    const Index column = result % rows_.width();
    const Bounds bin = bounds_between(trace, offsets_, result / rows_.width());
    AccumulatorVariable prefix(trace, survey_.record_empty(trace, fold_));

    // Folds in the blocks that one level's digits of the length stand for.
    const auto extend = [&](const Nodes& nodes, Index shift) {
      for (unsigned height = kLevelBits; height-- > 0;) {
        const Index digit = shift + Index(trace.constant(Type::u64, height));
        when(bin.length >> digit & constant<1U>, [&] {
          const Index done = bin.length >> digit >> constant<1U> << digit << constant<1U>;
          const Refs block = total(trace, nodes, (bin.place + done) >> shift, height);
          const Value<bool> follows = fold_.init ? Value<bool>(constant<true>) : done != constant<0U>;
          when(follows, [&] { prefix.assign(fold_.combine(trace, prefix.value(), block)); });
          when(!follows, [&] { prefix.assign(block); });
        });
      }
    };
    const auto descend = [&](Index shift, Index end) {
      const Index first = end - (Index(row_count()) >> shift) * rows_.width();
      extend([&](Index number) { return nodes_.at(trace, first + number * rows_.width() + column); }, shift);
      return std::tuple(shift - constant<kLevelBits>, first);
    };
    loop(
        std::tuple(Index(kLevelBits * top()), Index(nodes_.size())),
        [](Index shift, Index /*end*/) { return shift != constant<0U>; }, descend);
    extend([&](Index number) { return rows_.item_at(trace, number, column); }, constant<0U>);
    fold_.store(trace, prefix.value());
  }

  const Grouping& rows_;
  const Stash& offsets_;
  const Fold& fold_;
  const Survey& survey_;
  Stash nodes_;
};

}  // namespace

void add_row_groups(Steps& steps, const Grouping& rows, const Stash& offsets, const Fold& fold, const Survey& survey) {
  Levels(steps, rows, offsets, fold, survey).add_steps(steps);
}

}  // namespace upsweep::detail
