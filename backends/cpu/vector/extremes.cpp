#include "cpu/vector/extremes.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "cpu/vector/targets.hpp"
#include "ir/semantics.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/extremes.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include "cpu/vector/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

template <bool IsMax, class T>
struct Extreme {
  /// A later NaN beats any number.
  static bool beats(T later, T earlier) {
    return earlier == earlier && !(IsMax ? later <= earlier : later >= earlier);  // NOLINT(misc-redundant-expression)
  }

  static std::size_t one_by_one(const T* items, std::size_t count, const T* rival) {
    std::size_t winner = 0;
    for (std::size_t i = 1; i < count; ++i) winner = beats(items[i], items[winner]) ? i : winner;
    return rival == nullptr || beats(items[winner], *rival) ? winner : count;
  }

  template <class D>
  static HWY_INLINE T best_lane(D d, hn::Vec<D> v) {
    if constexpr (sizeof(T) >= 4) {
      return hn::GetLane(IsMax ? hn::MaxOfLanes(d, v) : hn::MinOfLanes(d, v));
    } else {
      std::array<T, hn::MaxLanes(D())> lanes;
      hn::StoreU(v, d, lanes.data());
      T best = lanes[0];
      for (const T lane : lanes) best = IsMax ? std::max(best, lane) : std::min(best, lane);
      return best;
    }
  }

  /// The last vector overlaps the one before it.
  template <class D>
  static HWY_INLINE std::size_t by_vectors(D d, const T* items, std::size_t count, const T* rival) {
    constexpr std::size_t kLanes = hn::MaxLanes(D());
    if (count < kLanes) {
      if constexpr (kLanes * sizeof(T) > 16) return by_vectors(hn::Half<D>(), items, count, rival);
      return one_by_one(items, count, rival);
    }
    auto best = hn::LoadU(d, items + count - kLanes);
    auto are_numbers = hn::Eq(best, best);
    const auto better = [](auto a, auto b) HWY_ATTR { return IsMax ? hn::Max(a, b) : hn::Min(a, b); };
    const auto load = [&](std::size_t at) HWY_ATTR {
      const auto v = hn::LoadU(d, items + at);
      if constexpr (std::is_floating_point_v<T>) are_numbers = hn::And(are_numbers, hn::Eq(v, v));
      return v;
    };
    std::size_t at = 0;
    const auto pair = [&](std::size_t first) HWY_ATTR { return better(load(first), load(first + kLanes)); };
    for (; at + 4 * kLanes <= count; at += 4 * kLanes) best = better(best, better(pair(at), pair(at + 2 * kLanes)));
    for (; at + kLanes < count; at += kLanes) best = better(best, load(at));
    if (!hn::AllTrue(d, are_numbers)) return one_by_one(items, count, rival);

    const T value = best_lane(d, best);
    if (rival != nullptr && !beats(value, *rival)) return count;
    for (at = 0;; at = std::min(at + kLanes, count - kLanes)) {
      const std::intptr_t lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, items + at), hn::Set(d, value)));
      if (lane >= 0) return at + static_cast<std::size_t>(lane);
    }
  }

  static std::size_t of(const void* items, std::size_t count, const void* rival) {
    return by_vectors(hn::ScalableTag<T>(), static_cast<const T*>(items), count, static_cast<const T*>(rival));
  }

#if HWY_TARGET != HWY_SCALAR
  /// A row in each lane. The last four positions overlap those before them, where nothing can win a second time.
  static HWY_INLINE void of_lanes(const T* items, std::size_t length, std::size_t row, std::uint32_t* winners) {
    const LaneTag<T> d;
    const hn::RebindToUnsigned<decltype(d)> counts;
    const RowLanes<T> rows(items + row * length, nullptr, length);
    auto best = rows.load(0)[0];
    auto winner = hn::Zero(counts);
    for (std::size_t next = 0; next < length; next += 4) {
      const std::size_t at = std::min(next, length - 4);
      const Quad<T> quad = rows.load(at);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        auto wins = IsMax ? hn::Gt(quad[i], best) : hn::Lt(quad[i], best);
        if constexpr (std::is_floating_point_v<T>)
          wins = hn::AndNot(IsMax ? hn::Le(quad[i], best) : hn::Ge(quad[i], best), hn::Eq(best, best));
        best = hn::IfThenElse(wins, quad[i], best);
        winner =
            hn::IfThenElse(hn::RebindMask(counts, wins), hn::Set(counts, static_cast<std::uint32_t>(at + i)), winner);
      }
    }
    std::array<hwy::MakeUnsigned<T>, hn::MaxLanes(d)> each;
    hn::StoreU(winner, counts, each.data());
    for (std::size_t r = 0; r < each.size(); ++r)
      winners[row + r] = static_cast<std::uint32_t>((row + r) * length + each[r]);
  }
#endif

  static void of_rows(const void* array, std::size_t length, std::size_t rows, std::uint32_t* winners) {
    const auto* const items = static_cast<const T*>(array);
    std::size_t row = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (sizeof(T) >= 4) {
      constexpr std::size_t kLanes = hn::MaxLanes(LaneTag<T>());
      for (; length < kShortestLoneRow && row + kLanes <= rows; row += kLanes) of_lanes(items, length, row, winners);
    }
#endif
    for (; row < rows; ++row)
      winners[row] = static_cast<std::uint32_t>(row * length + of(items + row * length, length, nullptr));
  }

  static ExtremeSteps steps() { return {&of, &of_rows}; }
};

void find_extremes(Op op, ir::Type type, ExtremeSteps& steps) {
  steps = ir::with_type(type, [&]<class T>(T) {
    return op == Op::max ? Extreme<true, ir::Stored<T>>::steps() : Extreme<false, ir::Stored<T>>::steps();
  });
}

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_extremes);

ExtremeSteps extreme_steps(ir::Op op, ir::Type items) {
  ExtremeSteps steps;
  HWY_DYNAMIC_DISPATCH(find_extremes)(op, items, steps);
  return steps;
}

}  // namespace upsweep::cpu
#endif
