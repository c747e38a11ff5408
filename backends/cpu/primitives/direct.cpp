#include "cpu/primitives/direct.hpp"

#include <array>
#include <upsweep/value.hpp>

#include "cpu/interpreter/indexed.hpp"
#include "cpu/kernel.hpp"
#include "cpu/vector/common_operators.hpp"
#include "ir/float_mode.hpp"
#include "ir/semantics.hpp"

namespace upsweep::cpu {
namespace {

using detail::from_bits;
using ir::Op;

template <class T>
T seed_of(const Kernel& kernel, const backend::Launch& launch) {
  const ir::Node& node = kernel.program.init.nodes[0];
  if (node.op == Op::constant) return from_bits<T>(node.bits());
  if (node.op == Op::argument) return from_bits<T>(launch.arguments[node.number]);
  return *reinterpret_cast<const T*>(address_of(launch.buffers[node.number]));
}

bool has_plain_ends(const Kernel& kernel) {
  return kernel.plain_output && kernel.program.layout == ir::Layout::whole && kernel.program.init.nodes.size() == 1;
}

/// Whether the kernel sums a plain buffer of narrower integers in 64 bits.
bool is_wide_sum(const Kernel& kernel) {
  return kernel.any_order && kernel.any_order->stream && kernel.program.builtin == Op::add &&
         kernel.accumulator_bytes == 8 && kernel.any_order->fields[0].choices.empty();
}

void run_wide_sum(const Kernel& kernel, const backend::Launch& launch) {
  const AnyOrder& way = *kernel.any_order;  // NOLINT(bugprone-unchecked-optional-access): see is_wide_sum
  const std::uint64_t sum = way.fields[0].fold(address_of(launch.buffers[way.stream.value_or(0)]), launch.inputs, 0);
  *reinterpret_cast<std::uint64_t*>(address_of(launch.buffers[kernel.plain_output.value_or(0)])) =
      seed_of<std::uint64_t>(kernel, launch) + sum;
}

/// The tree kFusedLevels levels at a time. Whole granules go through the fused steps, and the rest one group at a time.
template <Op Code, class T>
class Line {
 public:
  static DirectSteps steps(const Kernel& kernel) {
    return {kernel.plain_input && has_plain_ends(kernel) ? &run : nullptr, &total,
            ir::stores_each_item(kernel.kind) ? &scan_segment : &reduce_segment};
  }

 private:
  static constexpr std::size_t kLine = 64 / sizeof(T);
  using Group = std::array<T, kGroupItems + 1>;
  /// Each array has an item for every kGroupItems of the one below, and up to a cache line more.
  using Room = std::array<T, kMostDirectBytes / sizeof(T) / (kGroupItems - 1) + 8 * kLine>;

  static void total(const Kernel& kernel, const void* items, std::size_t count, void* out) {
    alignas(64) Room room;
    const Line line(kernel.fused, from_bits<T>(kernel.neutral.value_or(0)));
    *static_cast<T*>(out) = line.reduce(static_cast<const T*>(items), count, room.data());
  }

  static void run(const Kernel& kernel, const backend::Launch& launch) {
    const ir::StandardFloatMode mode;
    const auto array = [&](std::optional<std::size_t> slot) {
      return reinterpret_cast<T*>(address_of(launch.buffers[slot.value_or(0)]));
    };
    const T* const in = array(kernel.plain_input);
    T* const out = array(kernel.plain_output);
    const T seed = seed_of<T>(kernel, launch);
    const std::size_t count = launch.inputs;

    alignas(64) Room room;
    const Line line(kernel.fused, start_of(kernel, seed));
    if (!ir::stores_each_item(kernel.kind)) {
      *out = count == 0 ? seed : line.reduce(in, count, room.data());
    } else if (ir::is_inclusive(kernel.kind)) {
      line.scan<1>(in, count, out, kernel.fused.results, room.data());
    } else {
      const T last = line.scan<0>(in, count, out, kernel.fused.results, room.data());
      if (launch.outputs > count) out[count] = last;
      out[0] = seed;
    }
  }

  static void reduce_segment(const Kernel& kernel, const void* items, std::size_t count, const void* start, void* out) {
    alignas(64) Room room;
    const Line line(kernel.fused, *static_cast<const T*>(start));
    *static_cast<T*>(out) = line.reduce(static_cast<const T*>(items), count, room.data());
  }

  static void scan_segment(const Kernel& kernel, const void* array, std::size_t count, const void* start,
                           void* results) {
    const T* const items = static_cast<const T*>(array);
    T* const out = static_cast<T*>(results);
    alignas(64) Room room;
    const Line line(kernel.fused, *static_cast<const T*>(start));
    if (ir::is_inclusive(kernel.kind)) {
      line.scan<1>(items, count, out, kernel.fused.results, room.data());
    } else {
      out[count - 1] = line.scan<0>(items, count, out - 1, kernel.fused.results, room.data());
    }
  }

  static T start_of(const Kernel& kernel, T seed) {
    return kernel.seed == ir::Seed::init ? seed : from_bits<T>(kernel.neutral.value_or(0));
  }

  Line(const FusedSteps& fused, T start) : fused_(fused), start_(start) {}

  static T combine(T a, T b) { return ir::Semantics<Code, T, T>::apply(a, b, b); }

  template <std::size_t Count>
  static T total_of(const T* items) {
    if constexpr (Count == 1) {
      return *items;
    } else {
      return combine(total_of<Count / 2>(items), total_of<Count / 2>(items + Count / 2));
    }
  }

  /// The last prefix of fewer than `2 * Block` items.
  template <std::size_t Block = kGroupItems / 2>
  static T fold(const T* items, std::size_t count, T before) {
    if ((count & Block) != 0) before = combine(before, total_of<Block>(items));
    if constexpr (Block == 1) {
      return before;
    } else {
      return fold<Block / 2>(items + (count & Block), count, before);
    }
  }

  /// `scan` for up to kGroupItems - 1 items.
  template <std::size_t Shift>
  [[gnu::always_inline]] static T few(const T* items, std::size_t count, T before, T* out) {
    Group totals;  // of the largest block that ends at each position
    Group prefixes;
    prefixes[0] = before;
#pragma GCC unroll 16
    for (std::size_t end = 1; end < kGroupItems; ++end) {
      if (end > count) return prefixes[end - 1];
      totals[end] = items[end - 1];
#pragma GCC unroll 4
      for (std::size_t size = 1; (end & size) == 0; size *= 2) totals[end] = combine(totals[end - size], totals[end]);
      prefixes[end] = combine(prefixes[end & (end - 1)], totals[end]);
      out[end - 1] = prefixes[end - 1 + Shift];
    }
    return prefixes[kGroupItems - 1];
  }

  static T* after(T* array, std::size_t count) { return array + (count / kLine + 1) * kLine; }
  [[nodiscard]] std::size_t fused_share(std::size_t count) const { return count & ~(fused_.granule - 1); }

  void find_totals(const T* items, std::size_t count, T* totals) const {
    if (fused_share(count) != 0) fused_.totals(items, totals, fused_share(count), items);
    for (std::size_t at = fused_share(count); at + kGroupItems <= count; at += kGroupItems)
      totals[at / kGroupItems] = total_of<kGroupItems>(items + at);
  }

  T reduce(const T* items, std::size_t count, T* room) const {
    const std::size_t groups = count / kGroupItems;
    T before = start_;
    if (groups != 0) {
      find_totals(items, count, room);
      before = reduce(room, groups, after(room, groups));
    }
    return fold(items + groups * kGroupItems, count % kGroupItems, before);
  }

  /// Writes prefix `i + Shift` to `out[i]`, as `step` does, and returns the last prefix. `out` may be `items`.
  template <std::size_t Shift>
  T scan(const T* items, std::size_t count, T* out, FusedSteps::Prefixes step, T* room) const {
    const std::size_t groups = count / kGroupItems;
    T* const coarse = room;
    coarse[0] = start_;
    if (groups != 0) {
      find_totals(items, count, coarse);
      coarse[groups] = scan<0>(coarse, groups, coarse, fused_.prefixes, after(coarse, groups));
    }
    if (fused_share(count) != 0) step(items, coarse, out, fused_share(count), items);
    std::size_t at = fused_share(count);
    for (; at + kGroupItems <= count; at += kGroupItems) {
      const T last = few<Shift>(items + at, kGroupItems - 1, coarse[at / kGroupItems], out + at);
      out[at + kGroupItems - 1] = Shift == 0 ? last : coarse[at / kGroupItems + 1];
    }
    return few<Shift>(items + at, count - at, coarse[groups], out + at);
  }

  const FusedSteps& fused_;
  T start_;
};

}  // namespace

DirectSteps direct_steps(const Kernel& kernel) {
  const ir::Program& program = kernel.program;
  if (!program.builtin || kernel.fused.granule == 0) return {};
  auto steps = steps_for<DirectSteps, Line>(*program.builtin, program.fields[0], kernel);
  if (is_wide_sum(kernel) && has_plain_ends(kernel)) steps.run = &run_wide_sum;
  return steps;
}

}  // namespace upsweep::cpu
