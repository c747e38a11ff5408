#include "cpu/vector/packing.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/vector/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/packing.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

std::size_t to_bits(const void* booleans, std::size_t count, std::uint64_t* bits) {
  const auto* const flags = static_cast<const std::uint8_t*>(booleans);
  std::size_t set = 0;
  std::size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::CappedTag<std::uint8_t, 64> d;
  for (; at + 64 <= count; at += 64) {
    auto* const word = reinterpret_cast<std::uint8_t*>(bits + at / 64);
    for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(d)) {
      const auto mask = hn::Eq(hn::LoadU(d, flags + at + lane), hn::Set(d, 1));
      hn::StoreMaskBits(d, mask, word + lane / 8);
      set += hn::CountTrue(d, mask);
    }
  }
#endif
  for (; at < count; at += 64) {
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(64, count - at); ++i) word |= std::uint64_t{flags[at + i]} << i;
    bits[at / 64] = word;
    set += hwy::PopCount(word);
  }
  return set;
}

#if HWY_TARGET != HWY_SCALAR
/// For each set of flags of a few items, the parts of the flagged ones. Each item has so many.
template <std::size_t Items, std::size_t Parts>
constexpr auto kPicks = [] {
  std::array<std::array<std::uint8_t, Items * Parts>, 1 << Items> picks{};
  for (std::size_t flags = 0; flags < picks.size(); ++flags) {
    for (std::size_t part = 0, held = 0; part < Items * Parts; ++part) {
      if ((flags >> part / Parts & 1) != 0) picks[flags][held++] = static_cast<std::uint8_t>(part);
    }
  }
  return picks;
}();
#endif

/// Writes those of eight items that are flagged, and then anything.
template <class T>
HWY_INLINE void pack_eight(const T* items, std::uint8_t flags, T* out) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = 0; i < 8; out += flags >> i++ & 1) *out = items[i];
#else
  // Bytes move only within 128 bits.
  constexpr bool kMovesWords = sizeof(T) >= 4 && HWY_MAX_BYTES >= 32;
  constexpr std::size_t kItems = std::min<std::size_t>((kMovesWords ? 32 : 16) / sizeof(T), 8);
  constexpr std::size_t kParts = sizeof(T) / (kMovesWords ? 4 : 1);
  const hn::FixedTag<std::uint8_t, kItems * kParts> bytes;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 8; at += kItems) {
    const unsigned some = flags >> at & ((1U << kItems) - 1);
    const auto picks = hn::LoadU(bytes, kPicks<kItems, kParts>[some].data());
    if constexpr (kMovesWords) {
      const hn::Rebind<std::uint32_t, decltype(bytes)> d;
      const auto words = hn::LoadU(d, reinterpret_cast<const std::uint32_t*>(items + at));
      hn::StoreU(hn::TableLookupLanes(words, hn::IndicesFromVec(d, hn::PromoteTo(d, picks))), d,
                 reinterpret_cast<std::uint32_t*>(out));
    } else {
      hn::StoreU(hn::TableLookupBytes(hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(items + at)), picks),
                 bytes, reinterpret_cast<std::uint8_t*>(out));
    }
    out += hwy::PopCount(some);
  }
#endif
}

/// `item(i)` gives one, and `eight(i, flags, out)` does for those from `i` on what pack_eight does.
template <class T, class Item, class Eight>
HWY_INLINE void pack(Flags flags, T* out, const Item& item, const Eight& eight) {
  const bool is_sparse = flags.set * 24 < flags.count;
  for (std::size_t at = 0; at < flags.count; at += 64) {
    std::uint64_t word = flags.bits[at / 64];
    T* const end = out + hwy::PopCount(word);
    if (at + 64 <= flags.count && !is_sparse) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 64; i += 8, word >>= 8) {
        eight(at + i, static_cast<std::uint8_t>(word), out);
        out += hwy::PopCount(word & 0xFF);
      }
      continue;
    }
    // Taking a few whether they are there or not spares a branch that could not be predicted.
    if (at + 64 <= flags.count) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, word &= word - 1)
        *out++ = item(at + hwy::Num0BitsBelowLS1Bit_Nonzero64(word | 1ULL << 63));
    }
    for (; word != 0; word &= word - 1) *out++ = item(at + hwy::Num0BitsBelowLS1Bit_Nonzero64(word));
    out = end;
  }
}

template <class T>
void pack_items(Flags flags, const void* array, void* out) {
  const auto* const items = static_cast<const T*>(array);
  if (flags.set == flags.count) {
    std::memcpy(out, items, flags.count * sizeof(T));
    return;
  }
  pack(
      flags, static_cast<T*>(out), [=](std::size_t i) { return items[i]; },
      [=](std::size_t i, std::uint8_t some, T* to) HWY_ATTR { pack_eight(items + i, some, to); });
}

template <class T>
void pack_positions(Flags flags, std::uint64_t first, void* out) {
  const auto position = [=](std::size_t i) { return static_cast<T>(first + i); };
  pack(flags, static_cast<T*>(out), position, [=](std::size_t i, std::uint8_t some, T* to) HWY_ATTR {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (sizeof(T) == 4) {
      const hn::CappedTag<T, 8> d;
      for (std::size_t lane = 0; lane < 8; lane += hn::Lanes(d)) {
        const auto picks = hn::LoadU(hn::Rebind<std::uint8_t, decltype(d)>(), kPicks<8, 1>[some].data() + lane);
        hn::StoreU(hn::Add(hn::PromoteTo(d, picks), hn::Set(d, position(i))), d, to + lane);
      }
      return;
    }
#endif
    for (std::size_t j = 0; j < 8; to += some >> j++ & 1) *to = position(i + j);
  });
}

void find_packing(PackingSteps& steps) {
  steps = {
      &to_bits,
      {&pack_items<std::uint8_t>, &pack_items<std::uint16_t>, &pack_items<std::uint32_t>, &pack_items<std::uint64_t>},
      {nullptr, nullptr, &pack_positions<std::uint32_t>, &pack_positions<std::uint64_t>}};
}

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_packing);

PackingSteps packing_steps() {
  PackingSteps steps{};
  HWY_DYNAMIC_DISPATCH(find_packing)(steps);
  return steps;
}

}  // namespace upsweep::cpu
#endif
