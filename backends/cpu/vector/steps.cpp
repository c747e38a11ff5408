#include "cpu/vector/steps.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cpu/vector/targets.hpp"
#include "ir/semantics.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/steps.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The table's expressions are scalar, so the compiler vectorises them, for the target that Highway has set.
template <ir::Op Code, class S, class T>
void apply(void* out, const void* a, const void* b, const void* c, std::size_t count) {
  using Row = ir::Semantics<Code, S, T>;
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    static_cast<T*>(out)[i] = Row::apply(static_cast<const S*>(a)[i], static_cast<const S*>(b)[i],
                                         static_cast<const typename Row::Third*>(c)[i]);
  }
}

ArithmeticStep find_arithmetic(ir::Op op, ir::Type source, ir::Type result) {
  return ir::with_semantics<ArithmeticStep>(op, source, result,
                                            []<ir::Op Code, class S, class T> { return &apply<Code, S, T>; });
}

bool intersect(void* out, const void* a, const void* b, std::size_t count) {
  std::uint8_t any = 0;
#pragma omp simd reduction(| : any)
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint8_t both = static_cast<const std::uint8_t*>(a)[i] & static_cast<const std::uint8_t*>(b)[i];
    static_cast<std::uint8_t*>(out)[i] = both;
    any |= both;
  }
  return any != 0;
}

template <class T>
void split(const void* items, void* evens, void* odds, std::size_t count) {
  const auto* from = static_cast<const T*>(items);
#pragma omp simd
  for (std::size_t i = 0; i < count / 2; ++i) {
    static_cast<T*>(evens)[i] = from[2 * i];
    static_cast<T*>(odds)[i] = from[2 * i + 1];
  }
  if (count % 2 == 1) static_cast<T*>(evens)[count / 2] = from[count - 1];
}

template <class T>
void merge(const void* evens, const void* odds, void* items, std::size_t count) {
  auto* to = static_cast<T*>(items);
#pragma omp simd
  for (std::size_t i = 0; i < count / 2; ++i) {
    to[2 * i] = static_cast<const T*>(evens)[i];
    to[2 * i + 1] = static_cast<const T*>(odds)[i];
  }
  if (count % 2 == 1) to[count - 1] = static_cast<const T*>(evens)[count / 2];
}

template <class T>
void reverse(const void* items, void* reversed, std::size_t count) {
  const hn::ScalableTag<T> d;
  const auto* from = static_cast<const T*>(items);
  auto* to = static_cast<T*>(reversed);
  std::size_t i = 0;
  if constexpr (sizeof(T) > 1) {
    for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
      hn::StoreU(hn::Reverse(d, hn::LoadU(d, from + (count - i - hn::Lanes(d)))), d, to + i);
    }
  }
  for (; i < count; ++i) to[i] = from[count - 1 - i];
}

template <class T>
void pick(const std::byte* first, std::ptrdiff_t pitch, void* items, std::size_t count) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(static_cast<T*>(items) + i, first + static_cast<std::ptrdiff_t>(i) * pitch, sizeof(T));
}

template <class T>
void spread(const void* items, std::byte* first, std::ptrdiff_t pitch, std::size_t count) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(first + static_cast<std::ptrdiff_t>(i) * pitch, static_cast<const T*>(items) + i, sizeof(T));
}

template <class T>
void gather(const void* array, const std::uint32_t* picks, void* items, std::size_t count) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) static_cast<T*>(items)[i] = static_cast<const T*>(array)[picks[i]];
}

template <class T>
void scatter(const void* items, const std::uint32_t* picks, void* array, std::size_t count) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) static_cast<T*>(array)[picks[i]] = static_cast<const T*>(items)[i];
}

template <class T>
void fill(void* items, std::size_t count) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  T* const to = static_cast<T*>(items);
  if (count < lanes) {
    std::fill_n(to, count, T{to[0]});
    return;
  }
  const auto copies = hn::Set(d, to[0]);
  for (std::size_t at = 0; at + lanes < count; at += lanes) hn::StoreU(copies, d, to + at);
  hn::StoreU(copies, d, to + count - lanes);
}

void find_moves(ir::Type type, Moves& moves) {
  moves = ir::with_type(type, [](auto item) {
    using T = hwy::UnsignedFromSize<sizeof item>;
    return Moves{sizeof(T), &split<T>, &merge<T>, &reverse<T>, &pick<T>, &spread<T>, &gather<T>, &scatter<T>, &fill<T>};
  });
}

void stream(void* destination, const void* source, std::size_t bytes) {
  constexpr std::size_t kLine = 64;
  const hn::CappedTag<std::uint32_t, kLine / 4> d;
  auto* to = static_cast<std::byte*>(destination);
  const auto* from = static_cast<const std::byte*>(source);
  // Only whole cache lines go around the cache.
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % kLine);
  const std::size_t end = head + (bytes - head) / kLine * kLine;
  if (head != 0) std::memmove(to, from, head);
  for (std::size_t at = head; at < end; at += 4 * hn::Lanes(d)) {
    hn::Stream(hn::LoadU(d, reinterpret_cast<const std::uint32_t*>(from + at)), d,
               reinterpret_cast<std::uint32_t*>(to + at));
  }
  if (end != bytes) std::memmove(to + end, from + end, bytes - end);
}

StreamingCopy find_stream() { return &stream; }

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_arithmetic);
HWY_EXPORT(intersect);
HWY_EXPORT(find_moves);
HWY_EXPORT(find_stream);
HWY_EXPORT(target_name);

ArithmeticStep arithmetic_step(ir::Op op, ir::Type source, ir::Type result) {
  return HWY_DYNAMIC_DISPATCH(find_arithmetic)(op, source, result);
}

bool both_masks(void* out, const void* a, const void* b, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(intersect)(out, a, b, count);
}

Moves moves_for(ir::Type type) {
  Moves moves{};
  HWY_DYNAMIC_DISPATCH(find_moves)(type, moves);
  return moves;
}

StreamingCopy streaming_copy() { return HWY_DYNAMIC_DISPATCH(find_stream)(); }

void finish_streaming() { hwy::FlushStream(); }

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace upsweep::cpu
#endif
