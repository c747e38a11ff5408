// top_k and nth_element. A backend picks out a few items by itself. For many, a radix select first finds the item at
// the cut, a digit of its key at a time, so that no other items are moved.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "compose/ranking.hpp"
#include "compose/sort.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {
namespace {

/// Up to here, the backend's own way takes fewer launches and passes than a radix select.
constexpr std::size_t kMostPicked = 1024;
constexpr std::size_t kFewestSelectedFrom = std::size_t{1} << 18;
constexpr std::size_t kDigitBits = 11;
constexpr std::size_t kBins = std::size_t{1} << kDigitBits;

bool is_worth_selecting(const Ordering& ordering, const backend::Lines& lines, std::size_t kept) {
  return ordering.has_key() && lines.count == 1 && kept > kMostPicked && lines.length >= kFewestSelectedFrom;
}

/// Finds the item that has a given rank in the sorted order.
class RadixSelect {
 public:
  RadixSelect(Steps& steps, const Items& items, const Ordering& ordering, std::size_t rank)
      : steps_(steps),
        items_(items),
        ordering_(ordering),
        types_(types_given(steps, items.count, [&](Trace& trace) { return key_at_hand(trace); })) {
    std::size_t digits = 0;
    for (const Type type : types_) digits += (8 * size_of(type) + kDigitBits - 1) / kDigitBits;
    const Buffer<std::size_t> all = steps.temporary<std::size_t>(kBins + (digits + 1) * state_size() + 1);
    counts_ = all.slice(0, kBins);
    position_ = all.slice(kBins, 1);
    states_ = all.slice(kBins + 1, (digits + 1) * state_size());

    steps.add({ir::Kind::map, state_size(), state_size()}, [&](Trace& trace) {
      trace.begin(Stage::store);
      state(0).receive(select(Index(trace.own_index()) == types_.size(), rank, std::size_t{0}), Direction::forward);
    });
    for (std::size_t word = 0; word < types_.size(); ++word) {
      for (std::size_t end = 8 * size_of(types_[word]); end != 0; end -= std::min(end, kDigitBits))
        add_digit({word, end - std::min(end, kDigitBits), end});
    }
    add_ranking(
        steps, items.count, [&](Trace& trace) { return is_same_key(trace, key_at_hand(trace), found_key(trace)); },
        [&](Trace& trace, Index equals) {
          store(position_, constant<0U>, Index(trace.own_index()), equals == known(types_.size()));
        });
  }

  [[nodiscard]] Index position() const { return Index(record_scalar(position_.view(), Type::u64)); }

  /// Whether the item at hand is that one, or sorts before it.
  Value<bool> is_kept(Trace& trace) const {
    const Refs key = key_at_hand(trace);
    const Refs found = found_key(trace);
    return is_below(trace, key, found) || (is_same_key(trace, key, found) && Index(trace.own_index()) <= position());
  }

 private:
  /// Some bits of a word of the key.
  struct Digit {
    std::size_t word;
    std::size_t first;
    std::size_t end;
  };

  /// A state is the digits found so far, as words, and then the item's rank among those that have these digits.
  [[nodiscard]] std::size_t state_size() const { return types_.size() + 1; }
  [[nodiscard]] Buffer<std::size_t> state(std::size_t digits) const {
    return states_.slice(digits * state_size(), state_size());
  }
  [[nodiscard]] Index known(std::size_t part) const {
    return Index(record_scalar(state(digits_).slice(part, 1).view(), Type::u64));
  }

  Refs key_at_hand(Trace& trace) const { return ordering_.key(trace, items_.load(trace)); }

  Refs found_key(Trace& trace) const {
    Refs key(trace.memory());
    for (std::size_t w = 0; w < types_.size(); ++w) key.push_back(trace.cast(known(w).ref(), types_[w]));
    return key;
  }

  // The digit reaches the kernels as arguments, so that they serve for every one.
  void add_digit(const Digit& digit) {
    steps_.add({ir::Kind::histogram, items_.count, kBins, {.bins = kBins, .planes = 1}}, [&](Trace& trace) {
      trace.begin(Stage::load);
      const Ref bin = trace.cast(bin_of_item(trace, digit).ref(), Type::u32);
      trace.end_with_terms(std::array{bin, trace.constant(Type::u32, 0), trace.constant(Type::u64, 1)}, Op::add);
      trace.begin(Stage::store);
      counts_.receive(Index(trace.parameters().back()), Direction::forward);
    });
    steps_.add({ir::Kind::inclusive_scan, kBins, kBins}, [&](Trace& trace) { record_choice(trace, digit); });
    ++digits_;
  }

  Index bin_of_item(Trace& trace, const Digit& digit) const {
    const auto low_bits = [](std::size_t count) { return count == 64 ? UINT64_MAX : (std::uint64_t{1} << count) - 1; };
    const Refs key = key_at_hand(trace);
    const Refs found = found_key(trace);
    Value<bool> strays = constant<false>;
    Index bin = constant<0U>;
    for (std::size_t w = 0; w < key.size(); ++w) {
      const auto masked = [&](Ref word, std::uint64_t mask) {
        return trace.like_first(Op::bit_and, {word, trace.argument(types_[w], mask & ir::highest(types_[w]))});
      };
      const std::size_t unknown = w == digit.word ? digit.end : 64 * std::size_t{w > digit.word};
      const Ref difference = masked(trace.like_first(Op::bit_xor, {key[w], found[w]}), ~low_bits(unknown));
      strays = strays || Value<bool>(trace.cast(difference, Type::boolean));
      const Ref bits = masked(key[w], w == digit.word ? low_bits(digit.end) : 0);
      const Ref shift = trace.argument(types_[w], w == digit.word ? digit.first : 0);
      bin = bin | Index(trace.cast(trace.like_first(Op::shift_right, {bits, shift}), Type::u64));
    }
    return select(strays, kBins, bin);
  }

  /// Scans the counts. The bin in which the rank falls writes the next state.
  void record_choice(Trace& trace, const Digit& digit) const {
    trace.begin(Stage::load);
    trace.end_with(std::array{counts_.trace(Direction::forward).ref()});
    trace.begin(Stage::combine);
    const Refs both = trace.parameters();
    trace.end_with(std::array{(Index(both[0]) + Index(both[1])).ref()});

    trace.begin(Stage::store);
    trace.allow_stores(true);
    const Index through(trace.parameters().front());
    const Index bin(trace.own_index());
    const Index before = through - counts_.at_or(bin, constant<0U>);
    const Index rank = known(types_.size());
    when(before <= rank && rank < through, [&] {
      const Buffer<std::size_t> next = state(digits_ + 1);
      for (std::size_t w = 0; w < types_.size(); ++w)
        store(next, w, known(w) + bin * (w == digit.word ? std::size_t{1} << digit.first : 0));
      store(next, types_.size(), rank - before);
    });
  }

  Steps& steps_;
  const Items& items_;
  const Ordering& ordering_;
  std::vector<Type> types_;  // of the key's words
  Buffer<std::size_t> counts_;
  Buffer<std::size_t> position_;
  Buffer<std::size_t> states_;
  std::size_t digits_ = 0;  // found by the steps so far
};

/// The positions of the first `kept` items go to a temporary, and the items there are sorted.
void add_selection(Steps& steps, const Items& items, const Ordering& ordering, std::size_t kept, const Storer& store) {
  const RadixSelect cut(steps, items, ordering, kept - 1);
  const Type type = position_type(items.count);
  const Stash positions(steps, std::array{type}, kept);
  add_ranking(
      steps, items.count, [&](Trace& trace) { return cut.is_kept(trace); },
      [&](Trace& trace, Index rank) { positions.set(trace, rank, std::array{trace.cast(trace.own_index(), type)}); });
  const Items chosen{kept, items.bytes,
                     [&](Trace& trace) { return items.at(trace, as_index(trace, positions.read(trace))); }};
  add_sort(steps, chosen, ordering, {1, kept}, kept, store);
}

}  // namespace

void add_top_k(Steps& steps, const Items& items, const Ordering& ordering, const backend::Lines& lines,
               std::size_t kept, const Storer& store) {
  if (kept < lines.length && is_worth_selecting(ordering, lines, kept)) {
    add_selection(steps, items, ordering, kept, store);
  } else {
    add_sort(steps, items, ordering, lines, kept, store);
  }
}

Probe probe_top_k(QueueState& queue, const Call& call) {
  Probe seen = probe(queue, call);
  if (seen.is_in_place) refuse(queue, call, "the output overlaps the input; write to a separate buffer, or use sort");
  return seen;
}

void submit_top_k(QueueState& queue, const Sorting& sorting) {
  const Call& call = sorting.items;
  check_sizes(queue, call, kAnySize);
  const backend::Lines lines = lines_of(queue, sorting);
  const std::size_t kept = lines.count == 0 ? 0 : call.outputs / lines.count;
  if (kept * lines.count != call.outputs) {
    refuse(queue, call,
           fmt::format("the output has {} items, which {} lines cannot share evenly; give it k for each line",
                       call.outputs, lines.count));
  }
  if (kept > lines.length) {
    refuse(queue, call,
           fmt::format("k is {}, which is more than the {} items {}; slice the output", kept, lines.length,
                       sorting.cut == nullptr ? "of the input" : "in a line"));
  }
  const bool has_count = !probe_top_k(queue, call).counts.empty();

  Steps steps(queue, call.primitive);
  const Items items = Items::of(call, sorting.item_bytes);
  const Ordering ordering(sorting.order, true);
  if (has_count) {
    add_sort(steps, items, ordering, lines, kept, storer_of(call), {}, sorting.cut == nullptr);
  } else {
    add_top_k(steps, items, ordering, lines, kept, storer_of(call));
  }
  steps.run();
}

void submit_nth_element(QueueState& queue, const Sorting& sorting, std::size_t n) {
  const Call& call = sorting.items;
  check_sizes(queue, call, kAnySize);
  if (n >= call.inputs) {
    refuse(queue, call,
           fmt::format("n is {}, which is past the end of the input's {} items; it counts from 0",
                       static_cast<std::ptrdiff_t>(n), call.inputs));
  }
  const Items items = Items::of(call, sorting.item_bytes);
  const Ordering ordering(sorting.order);
  const backend::Lines line{1, call.inputs};
  Steps steps(queue, call.primitive);
  if (is_worth_selecting(ordering, line, n + 1)) {
    const RadixSelect cut(steps, items, ordering, n);
    steps.add({ir::Kind::map, 1, 1}, [&](Trace& trace) {
      trace.begin(Stage::store);
      trace.invoke(call, Stage::store, items.at(trace, cut.position()));
    });
  } else {
    add_sort(steps, items, ordering, line, n + 1, [&](Trace& trace, std::span<const Ref> item) {
      when(Index(trace.own_index()) == n, [&] { store_at(trace, call, constant<0U>, item); });
    });
  }
  steps.run();
}

}  // namespace upsweep::detail
