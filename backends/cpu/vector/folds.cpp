#include "cpu/vector/folds.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <type_traits>
#include <upsweep/value.hpp>

#include "cpu/vector/fused.hpp"
#include "cpu/vector/targets.hpp"
#include "ir/semantics.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/folds.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include "cpu/vector/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

/// Works in 32-bit lanes, which take twice the items that 64-bit ones would.
template <class T, bool IsTruth>
struct Sum {
  using Word = std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>;
  using D = hn::ScalableTag<Word>;
  using V = hn::Vec<D>;
  static constexpr std::size_t kLine = 64 / sizeof(T);
  static constexpr bool kSumsEights = std::is_same_v<T, std::uint8_t> && HWY_TARGET != HWY_SCALAR;
  /// The upper halves of this many words add up in a word, and so do the lower.
  static constexpr std::size_t kMostItems = 1 << 15;

  static HWY_INLINE V load(const T* items) {
    if constexpr (sizeof(T) == sizeof(Word)) {
      return hn::LoadU(D{}, items);
#if HWY_TARGET != HWY_SCALAR
    } else if constexpr (kSumsEights) {
      const hn::ScalableTag<T> bytes;
      const auto some = hn::LoadU(bytes, items);
      return hn::BitCast(D{}, hn::SumsOf8(IsTruth ? hn::Min(some, hn::Set(bytes, 1)) : some));
#endif
    } else {
      const V words = hn::PromoteTo(D{}, hn::LoadU(hn::Rebind<T, D>{}, items));
      return IsTruth ? hn::Min(words, hn::Set(D{}, 1)) : words;
    }
  }

  /// Of kStreams runs, each of whole cache lines.
  static std::uint64_t of_streams(const T* items, std::size_t run, std::size_t lead) {
    V wrapped = hn::Zero(D{});
    V upper = hn::Zero(D{});
    for (std::size_t at = 0; at < run; at += kLine) {
      // Past the end of a run comes the same run of the next call.
      const std::size_t ahead = lead / sizeof(T) + (at + lead / sizeof(T) < run ? 0 : (kStreams - 1) * run);
      V line_wrapped = hn::Zero(D{});
      V line_upper = hn::Zero(D{});
#pragma GCC unroll 4
      for (std::size_t stream = 0; stream < kStreams; ++stream) {
        const T* const line = items + stream * run + at;
        if (lead != 0) __builtin_prefetch(line + ahead, 0, 2);
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < kLine; lane += hn::Lanes(D{}) * (kSumsEights ? 4 : 1)) {
          const V words = load(line + lane);
          line_wrapped = hn::Add(line_wrapped, words);
          if constexpr (sizeof(T) == sizeof(Word)) line_upper = hn::Add(line_upper, hn::ShiftRight<16>(words));
        }
      }
      wrapped = hn::Add(wrapped, line_wrapped);
      upper = hn::Add(upper, line_upper);
    }
    const Word low = hn::GetLane(hn::SumOfLanes(D{}, wrapped));
    if constexpr (sizeof(T) < sizeof(Word)) return static_cast<std::uint64_t>(low);
    const auto high = static_cast<std::uint64_t>(hn::GetLane(hn::SumOfLanes(D{}, upper))) << 16;
    return high + (static_cast<std::uint32_t>(low) - static_cast<std::uint32_t>(high));
  }

  static std::uint64_t of(const void* first, std::size_t count, std::size_t lead) {
    const auto* items = static_cast<const T*>(first);
    std::uint64_t sum = 0;
    while (const std::size_t run = std::min(count, kMostItems) / (kStreams * kLine) * kLine) {
      sum += of_streams(items, run, lead);
      items += kStreams * run;
      count -= kStreams * run;
    }
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < count; ++i)
      sum += static_cast<std::uint64_t>(IsTruth ? std::min<T>(items[i], 1) : items[i]);
    return sum;
  }
};

template <Op Code, class T>
std::uint64_t fold(const void* first, std::size_t count, std::size_t /*lead*/) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto* const items = static_cast<const T*>(first);
  const auto apply = [](T a, T b) { return ir::Semantics<Code, T, T>::apply(a, b, b); };
  T total = items[0];
  std::size_t at = 1;
  if (count > 4 * lanes) {
    const auto pair = [&](std::size_t i)
                          HWY_ATTR { return combine<Code>(hn::LoadU(d, items + i), hn::LoadU(d, items + i + lanes)); };
    auto totals = hn::LoadU(d, items);
    for (at = lanes; at + 4 * lanes <= count; at += 4 * lanes)
      totals = combine<Code>(totals, combine<Code>(pair(at), pair(at + 2 * lanes)));
    for (; at + lanes <= count; at += lanes) totals = combine<Code>(totals, hn::LoadU(d, items + at));
    std::array<T, hn::MaxLanes(d)> each;
    hn::StoreU(totals, d, each.data());
    total = std::accumulate(each.begin() + 1, each.end(), each[0], apply);
  }
  total = std::accumulate(items + at, items + count, total, apply);
  return static_cast<std::uint64_t>(total);  // NOLINT(bugprone-signed-char-misuse, cert-str34-c): it is a number
}

template <Op Code, class D>
HWY_INLINE hn::TFromD<D> fold_lanes(D /*d*/, hn::Vec<D> lanes) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::GetLane(lanes);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<D> half;
    return fold_lanes<Code>(half, combine<Code>(hn::LowerHalf(half, lanes), hn::UpperHalf(half, lanes)));
#endif
  }
}

/// An item may as well be taken twice, so the last vector overlaps the one before it.
template <Op Code, class T>
std::uint64_t extreme_of_floats(const void* first, std::size_t count, std::size_t /*lead*/) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto* const items = static_cast<const T*>(first);
  const auto apply = [](T a, T b) { return ir::Semantics<Code, T, T>::apply(a, b, b); };
  if (count < lanes) return detail::to_number(std::accumulate(items + 1, items + count, items[0], apply)).bits;
  const auto pair = [&](std::size_t i)
                        HWY_ATTR { return combine<Code>(hn::LoadU(d, items + i), hn::LoadU(d, items + i + lanes)); };
  auto totals = hn::LoadU(d, items + count - lanes);
  std::size_t at = 0;
  for (; at + 4 * lanes <= count; at += 4 * lanes)
    totals = combine<Code>(totals, combine<Code>(pair(at), pair(at + 2 * lanes)));
  for (; at + lanes < count; at += lanes) totals = combine<Code>(totals, hn::LoadU(d, items + at));
  return detail::to_number(fold_lanes<Code>(d, totals)).bits;
}

template <class Item>
FoldStep fold_of(Op op) {
  using T = ir::Stored<Item>;
  if (op == Op::min) return &fold<Op::min, T>;
  if (op == Op::max) return &fold<Op::max, T>;
  if (op == Op::bit_and) return &fold<Op::bit_and, T>;
  if (op == Op::bit_or) return &fold<Op::bit_or, T>;
  if (op == Op::bit_xor) return &fold<Op::bit_xor, T>;
  if (op != Op::add) return nullptr;
  if constexpr (sizeof(T) == 8) {
    return &fold<Op::add, std::uint64_t>;
  } else {
    return &Sum<T, std::is_same_v<Item, bool>>::of;
  }
}

FoldStep find_fold(Op op, ir::Type type) {
  return ir::with_type(type, [&]<class Item>(Item) -> FoldStep {
    if constexpr (std::is_integral_v<Item>) {
      return fold_of<Item>(op);
    } else {
      if (op == Op::min) return &extreme_of_floats<Op::min, Item>;
      return op == Op::max ? &extreme_of_floats<Op::max, Item> : nullptr;
    }
  });
}

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_fold);

FoldStep fold_step(ir::Op op, ir::Type items) { return HWY_DYNAMIC_DISPATCH(find_fold)(op, items); }

}  // namespace upsweep::cpu
#endif
