#include "cpu/vector/order_steps.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cstring>

#include "cpu/vector/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/order_steps.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include <hwy/highway.h>

#include "cpu/vector/word_merge-inl.hpp"
#include "cpu/vector/word_sort-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// With AVX-512, Highway's quicksort beats the radix sort of a batch from about this many words on.
constexpr std::size_t kFewestForQuicksort = 4096;

template <class T>
struct Words {
  static constexpr std::size_t kCombined = kCombinedBytes / sizeof(T);

  static constexpr bool kHasQuicksort = sizeof(T) == 4 && HWY_TARGET <= HWY_AVX2;

  static const T* of(const void* words) { return static_cast<const T*>(words); }

  static std::size_t pick(const void* words, std::size_t count, KeyRange range, std::uint32_t* picks) {
    const hn::ScalableTag<T> d;
    const auto low = static_cast<T>(range.low);
    const auto span = static_cast<T>(range.high - range.low);
    const std::size_t group = 4 * hn::Lanes(d);
    std::size_t picked = 0;
    for (std::size_t first = 0; first < count; first += group) {
      const std::size_t end = std::min(first + group, count);
      if (end == first + group) {
        auto least = hn::Sub(hn::LoadU(d, of(words) + first), hn::Set(d, low));
        for (std::size_t i = hn::Lanes(d); i < group; i += hn::Lanes(d))
          least = hn::Min(least, hn::Sub(hn::LoadU(d, of(words) + first + i), hn::Set(d, low)));
        if (hn::AllTrue(d, hn::Gt(least, hn::Set(d, span)))) continue;
      }
#pragma GCC unroll 4
      for (std::size_t i = first; i < end; ++i) {
        picks[picked] = static_cast<std::uint32_t>(i);
        picked += static_cast<T>(of(words)[i] - low) <= span ? 1U : 0U;
      }
    }
    return picked;
  }

  static std::size_t count_zeros(const void* words, std::size_t count) {
    std::uint32_t zeros = 0;
    for (std::size_t i = 0; i < count; ++i) zeros += of(words)[i] == 0 ? 1U : 0U;
    return zeros;
  }

  static void flip(void* words, std::size_t count, std::uint64_t bits) {
    for (std::size_t i = 0; i < count; ++i) static_cast<T*>(words)[i] ^= static_cast<T>(bits);
  }

  static void digits(const void* words, std::size_t count, std::uint64_t low, unsigned shift, std::uint16_t* digits) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i)
      digits[i] = static_cast<std::uint16_t>(static_cast<T>(of(words)[i] - static_cast<T>(low)) >> shift);
  }

  static void pack(const void* words, std::size_t count, std::uint64_t low, unsigned shift, const std::uint32_t* picks,
                   unsigned pick_bits, std::uint64_t* packed) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) packed[i] = (of(words)[i] - low) >> shift << pick_bits | picks[i];
  }

  static void quicksort(void* words, std::size_t count) {
    if constexpr (kHasQuicksort) hwy::Sorter()(static_cast<T*>(words), count, hwy::SortAscending());
  }

  static void sort(void* words, void* spare, std::span<const std::uint32_t> bounds, unsigned sorted_bits) {
    for (std::size_t b = 1; b < bounds.size(); ++b) {
      T* const first = static_cast<T*>(words) + bounds[b - 1];
      const std::size_t count = bounds[b] - bounds[b - 1];
      if (kHasQuicksort && HWY_TARGET <= HWY_AVX3 && count >= kFewestForQuicksort) {
        quicksort(first, count);
      } else {
        sort_words(first, static_cast<T*>(spare), count, sorted_bits);
      }
    }
  }

  static void compare(const void* left, const void* right, std::size_t count, std::uint8_t* before) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i)
      before[i] = static_cast<std::uint8_t>((of(left)[i] < of(right)[i]) | ((of(left)[i] == of(right)[i]) & before[i]));
  }

  /// Where position 0 lies in a buffer, so that a full buffer is whole cache lines of the destination.
  static std::size_t phase_of(const Scatter& scatter) {
    return reinterpret_cast<std::uintptr_t>(scatter.to[0].first) / sizeof(T) % kCombined;
  }

  static HWY_INLINE void write(const T* from, std::size_t count, Column to, bool streams) {
    if (count != kCombined || to.pitch != sizeof(T)) {
      for (std::size_t i = 0; i < count; ++i) std::memcpy(to.at(i), from + i, sizeof(T));
    } else if (streams && reinterpret_cast<std::uintptr_t>(to.first) % 64 == 0) {
      const hn::CappedTag<std::uint32_t, 16> d;
      for (std::size_t i = 0; i < kCombinedBytes / 4; i += hn::Lanes(d)) {
        hn::Stream(hn::Load(d, reinterpret_cast<const std::uint32_t*>(from) + i), d,
                   reinterpret_cast<std::uint32_t*>(to.first) + i);
      }
    } else {
      std::memcpy(to.first, from, kCombinedBytes);
      for (std::size_t i = 0; i < kCombinedBytes; i += 64) __builtin_prefetch(to.first + kCombinedBytes + i, 0, 2);
    }
  }

  /// Writes what is the bucket's own among the first `held` words of its buffers.
  static HWY_NOINLINE void write_bucket(const Scatter& scatter, std::size_t bucket, std::size_t held) {
    const std::uint64_t end = scatter.ends[bucket];
    const std::size_t count = std::min<std::uint64_t>(held, end - scatter.starts[bucket]);
    const T* from = of(scatter.buffers) + bucket * scatter.fields * kCombined + (held - count);
    for (const Column& to : std::span(scatter.to).first(scatter.fields)) {
      write(from, count, {to.at(end - count), to.pitch}, scatter.streams);
      from += kCombined;
    }
  }

  template <std::size_t Fields>
  static void scatter_fields(const Scatter& scatter, std::byte* const* fields, const std::uint16_t* digits,
                             std::size_t count) {
    const std::size_t phase = phase_of(scatter);
    std::uint64_t* const ends = scatter.ends;
    T* const buffers = reinterpret_cast<T*>(scatter.buffers);
    const std::array words = {of(fields[0]), of(fields[Fields - 1])};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t bucket = digits[i];
      const std::size_t place = (ends[bucket]++ + phase) % kCombined;
      for (std::size_t f = 0; f < Fields; ++f) buffers[(bucket * Fields + f) * kCombined + place] = words[f][i];
      if (HWY_UNLIKELY(place == kCombined - 1)) write_bucket(scatter, bucket, kCombined);
    }
  }

  static void scatter(const Scatter& scatter, std::byte* const* fields, const std::uint16_t* digits,
                      std::size_t count) {
    (scatter.fields == 1 ? scatter_fields<1> : scatter_fields<2>)(scatter, fields + scatter.first_field, digits, count);
  }

  static void flush(const Scatter& scatter, std::size_t buckets) {
    for (std::size_t bucket = 0; bucket < buckets; ++bucket)
      write_bucket(scatter, bucket, (scatter.ends[bucket] + phase_of(scatter)) % kCombined);
  }
};

void find_order_steps(ir::Type type, OrderSteps& steps) {
  steps = ir::with_type(type, [gather = moves_for(type).gather](auto item) {
    using T = hwy::UnsignedFromSize<sizeof item>;
    using W = Words<T>;
    OrderSteps own{.bytes = sizeof(T),
                   .gather = gather,
                   .pick = &W::pick,
                   .count_zeros = &W::count_zeros,
                   .widen = &widen<T>,
                   .flip = &W::flip,
                   .digits = &W::digits,
                   .pack = &W::pack,
                   .sort = &W::sort,
                   .sort_by_counting = &sort_by_counting<T>,
                   .quicksort = W::kHasQuicksort ? &W::quicksort : nullptr,
                   .merge = &merge_picks<T>,
                   .merge_bare = nullptr,
                   .compare = &W::compare,
                   .scatter = &W::scatter,
                   .flush = &W::flush};
    if constexpr (sizeof(T) >= 4 && HWY_LANES(T) >= 8) own.merge_bare = &merge_bare<T>;
    return own;
  });
}

void advance(MergeLanes& lanes, std::size_t count, const std::uint8_t* is_b_first, std::uint32_t* picks,
             std::uint32_t idle) {
  // Positions are small, and not every processor compares unsigned vectors.
  const hn::CappedTag<std::int32_t, 16> d;
  const auto load = [&](const std::uint32_t* from)
                        HWY_ATTR { return hn::LoadU(d, reinterpret_cast<const std::int32_t*>(from)); };
  const auto store = [&](auto vector, std::uint32_t* to)
                         HWY_ATTR { hn::StoreU(vector, d, reinterpret_cast<std::int32_t*>(to)); };
  const auto one = hn::Set(d, 1);
  std::uint8_t flags[MergeLanes::kCount];
  std::uint32_t taken[MergeLanes::kCount];
  std::uint32_t places[MergeLanes::kCount];
  if (count % hn::Lanes(d) != 0) is_b_first = static_cast<std::uint8_t*>(std::memcpy(flags, is_b_first, count));
  for (std::size_t l = 0; l < count; l += hn::Lanes(d)) {
    const auto a = load(lanes.a + l);
    const auto b = load(lanes.b + l);
    const auto b_end = load(lanes.b_end + l);
    const auto out = load(lanes.out + l);
    const auto has_a = hn::Lt(a, load(lanes.a_end + l));
    const auto has_b = hn::Lt(b, b_end);
    const auto flag = hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, decltype(d)>{}, is_b_first + l));
    const auto takes_b = hn::AndNot(hn::And(has_a, hn::Lt(flag, one)), has_b);
    const auto next_b = hn::Add(b, hn::IfThenElseZero(takes_b, one));
    store(hn::IfThenElse(takes_b, b, a), taken + l);
    store(hn::IfThenElse(hn::Or(has_a, has_b), out, hn::Set(d, static_cast<std::int32_t>(idle))), places + l);
    store(hn::Add(a, hn::IfThenElseZero(hn::AndNot(takes_b, has_a), one)), lanes.a + l);
    store(next_b, lanes.b + l);
    store(hn::Min(next_b, hn::Sub(b_end, one)), lanes.b_at_hand + l);
    store(hn::Add(out, one), lanes.out + l);
  }
#pragma GCC unroll 4
  for (std::size_t l = 0; l < count; ++l) picks[places[l]] = taken[l];
}

MergeStep find_merge_step() { return &advance; }

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_order_steps);
HWY_EXPORT(find_merge_step);

OrderSteps order_steps(ir::Type type) {
  OrderSteps steps{};
  HWY_DYNAMIC_DISPATCH(find_order_steps)(type, steps);
  return steps;
}

MergeStep merge_step() { return HWY_DYNAMIC_DISPATCH(find_merge_step)(); }

}  // namespace upsweep::cpu
#endif
