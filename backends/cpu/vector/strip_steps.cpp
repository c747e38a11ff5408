#include "cpu/vector/strip_steps.hpp"

#include <array>
#include <utility>

#include "cpu/vector/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/strip_steps.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include "cpu/vector/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

template <Op Code, class T>
struct Slabs {
  /// Calls `visit(d, at, parts)` across the slab, for the vectors of each cache line and then for single items.
  template <class Visit>
  static HWY_INLINE void across(const Slab& slab, const Visit& visit) {
    constexpr std::size_t kLine = 64 / sizeof(T);
    using D = hn::CappedTag<T, kLine>;
    constexpr std::size_t kParts = hn::MaxLanes(D()) == 1 ? 1 : kLine / hn::MaxLanes(D());
    std::size_t at = 0;
    for (; at + kLine <= slab.width; at += kParts * hn::MaxLanes(D()))
      visit(D(), at, std::make_index_sequence<kParts>());
#pragma GCC unroll 1
    for (; at < slab.width; ++at) visit(hn::CappedTag<T, 1>(), at, std::make_index_sequence<1>());
  }

  template <unsigned Height, class D>
  static HWY_INLINE hn::Vec<D> total_of(D d, const Slab& slab, std::size_t row, std::size_t at) {
    if constexpr (Height == 0) {
      return hn::LoadU(d, static_cast<const T*>(slab.items) + row * slab.pitch + at);
    } else {
      const auto left = total_of<Height - 1>(d, slab, row, at);
      return combine<Code>(left, total_of<Height - 1>(d, slab, row + (1 << (Height - 1)), at));
    }
  }

  [[gnu::flatten]] static void total(Slab slab) {
    across(slab, [&]<std::size_t... Part>(auto d, std::size_t at, std::index_sequence<Part...>) HWY_ATTR {
      const std::array totals = {total_of<StripSteps::kTotalHeight>(d, slab, 0, at + Part * hn::Lanes(d))...};
      (hn::StoreU(totals[Part], d, static_cast<T*>(slab.total) + at + Part * hn::Lanes(d)), ...);
    });
  }

  /// The three prefixes within a slab, and its total.
  template <class D>
  static HWY_INLINE std::array<hn::Vec<D>, 4> prefixes_of(D d, const Slab& slab, const void* before, std::size_t at) {
    const auto start = hn::LoadU(d, static_cast<const T*>(before) + at);
    const auto half = total_of<1>(d, slab, 0, at);
    const auto two = combine<Code>(start, half);
    return {combine<Code>(start, total_of<0>(d, slab, 0, at)), two, combine<Code>(two, total_of<0>(d, slab, 2, at)),
            combine<Code>(half, total_of<1>(d, slab, 2, at))};
  }

  /// Each line is written in one go, after all the loads: stores around the cache are slow if they are interrupted.
  template <bool IsStreamed>
  [[gnu::flatten]] static void scan(Slab slab, const void* before, const void* lead, void* out) {
    across(slab, [&]<class D, std::size_t... Part>(D d, std::size_t at, std::index_sequence<Part...>) HWY_ATTR {
      const auto store = [&](hn::Vec<D> prefix, T* to) HWY_ATTR {
        if constexpr (IsStreamed && hn::MaxLanes(D()) > 1) {
          hn::Stream(prefix, d, to);
        } else {
          hn::StoreU(prefix, d, to);
        }
      };
      const std::array<std::array<hn::Vec<D>, 4>, sizeof...(Part)> parts = {
          prefixes_of(d, slab, before, at + Part * hn::Lanes(d))...};
      T* const to = static_cast<T*>(out) + at;
      if (lead != nullptr) {
        const std::array leads = {hn::LoadU(d, static_cast<const T*>(lead) + at + Part * hn::Lanes(d))...};
        (store(leads[Part], to - slab.pitch + Part * hn::Lanes(d)), ...);
      }
      for (std::size_t row = 0; row < 3; ++row)
        (store(parts[Part][row], to + row * slab.pitch + Part * hn::Lanes(d)), ...);
      (hn::StoreU(parts[Part][3], d, static_cast<T*>(slab.total) + at + Part * hn::Lanes(d)), ...);
    });
  }

  static StripSteps steps() { return {&total, &scan<false>, &scan<true>}; }
};

void find_strip_steps(Op op, ir::Type type, StripSteps& steps) { steps = steps_for<StripSteps, Slabs>(op, type); }

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_strip_steps);

StripSteps strip_steps(ir::Op op, ir::Type type) {
  StripSteps steps;
  HWY_DYNAMIC_DISPATCH(find_strip_steps)(op, type, steps);
  return steps;
}

}  // namespace upsweep::cpu
#endif
