// The kernels' prelude for the host's C++ compiler. gpu/kernels/cuda_like.h lists the names.
#pragma once

#include "calls.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are the kernels'
using boolean = unsigned char;
using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

/// A GPU faults on a vector that is not aligned, and so the sanitizer does here.
struct alignas(16) u32x4 {
  u32 x, y, z, w;
};

#define TEXT_OF(line) #line
#define SITE_AT(line) __FILE__ ":" TEXT_OF(line)
#define sync_block() emulated::sync_block(SITE_AT(__LINE__))
#define sync_lanes() emulated::sync_lanes(SITE_AT(__LINE__))
// NOLINTEND(readability-identifier-naming)

#define FUNCTION inline
#define KERNEL(threads, blocks) static void
#define GLOBAL
#define LOCAL
#define ARENA_PARAMETER
#define DECLARE_ARENA void* const arena = emulated::shared_memory();

using emulated::block_count, emulated::block_index, emulated::thread_index, emulated::vote;

FUNCTION u32 to_bits_f32(f32 x) { return __builtin_bit_cast(u32, x); }
FUNCTION f32 from_bits_f32(u64 bits) { return __builtin_bit_cast(f32, static_cast<u32>(bits)); }
FUNCTION u64 to_bits_f64(f64 x) { return __builtin_bit_cast(u64, x); }
FUNCTION f64 from_bits_f64(u64 bits) { return __builtin_bit_cast(f64, bits); }
FUNCTION u32 highest_bit(u32 x) { return 31 - static_cast<u32>(__builtin_clz(x)); }
FUNCTION u32 count_ones(u64 x) { return static_cast<u32>(__builtin_popcountll(x)); }
FUNCTION u32 count_leading_zeros(u64 x) { return x == 0 ? 64 : static_cast<u32>(__builtin_clzll(x)); }
FUNCTION u64 high_product(u64 a, u64 b) { return static_cast<u64>(__uint128_t{a} * b >> 64); }

FUNCTION u32 exchange(u32 word, u32 source) { return emulated::exchange(word, source % LANES); }

FUNCTION void await_previous_kernel() {}
FUNCTION void pause_briefly() { emulated::pause(); }
FUNCTION u64 load_relaxed(const u64* address) { return *address; }
FUNCTION u32 load_relaxed_4(const u32* address) { return *address; }

template <class Word>
void post(Word* address, Word value) {
  [[maybe_unused]] const Word checked = *static_cast<volatile Word*>(address);  // the sanitizer does not see the store
  emulated::store_relaxed(address, value, sizeof value);
}

FUNCTION void store_relaxed(u64* address, u64 value) { post(address, value); }
FUNCTION void store_relaxed_4(u32* address, u32 value) { post(address, value); }

FUNCTION u32 fetch_add_local(u32* word, u32 value) {
  emulated::before_local_update();
  return (*word += value) - value;
}

FUNCTION void raise_local(u32* word, u32 value) { *word = *word < value ? value : *word; }
FUNCTION void or_local(u32* word, u32 value) { *word |= value; }
FUNCTION void xor_local(u32* word, u32 value) { *word ^= value; }
FUNCTION void raise_global(u32* word, u32 value) { raise_local(word, value); }
FUNCTION void or_global(u32* word, u32 value) { or_local(word, value); }
FUNCTION void xor_global(u32* word, u32 value) { xor_local(word, value); }

FUNCTION u32 fetch_claim_local(u32* word, u32 value) {
  emulated::before_local_update();
  const u32 held = *word;
  if (held == 0) *word = value;
  return held;
}

FUNCTION bool claim(u32* word, u32 value) {
  if (*word != 0) return false;
  *word = value;
  return true;
}

template <class T, class Change>
T fetch_and_change(T* item, Change change) {
  emulated::before_update();
  const T held = *item;
  *item = change(held);
  return held;
}

#define DEFINE_FETCH(name, changed)                                 \
  template <class T>                                                \
  T name(T* item, T value) {                                        \
    return fetch_and_change(item, [&](T held) { return changed; }); \
  }

DEFINE_FETCH(fetch_add, held + value)
DEFINE_FETCH(fetch_min, value < held ? value : held)
DEFINE_FETCH(fetch_max, held < value ? value : held)
DEFINE_FETCH(fetch_or, held | value)
DEFINE_FETCH(fetch_and, (held & value))

template <class T>
T compare_exchange(T* item, T expected, T value) {
  return fetch_and_change(item, [&](T held) { return held == expected ? value : held; });
}

FUNCTION u32 compare_exchange_4(u32* item, u32 expected, u32 value) { return compare_exchange(item, expected, value); }
FUNCTION u64 compare_exchange_8(u64* item, u64 expected, u64 value) { return compare_exchange(item, expected, value); }

FUNCTION u32 fetch_add_4(u32* item, u32 value) { return fetch_add(item, value); }
FUNCTION u64 fetch_add_8(u64* item, u64 value) { return fetch_add(item, value); }
FUNCTION u32 count_in(u32* counter) { return fetch_add(counter, 1U); }

// <cmath> would take longer to compile than a kernel does.
#define DEFINE_MATHS(name)                  \
  template <class... Rest>                  \
  f32 name(f32 x, Rest... rest) {           \
    return __builtin_##name##f(x, rest...); \
  }                                         \
  template <class... Rest>                  \
  f64 name(f64 x, Rest... rest) {           \
    return __builtin_##name(x, rest...);    \
  }

DEFINE_MATHS(ceil)
DEFINE_MATHS(copysign)
DEFINE_MATHS(fabs)
DEFINE_MATHS(floor)
DEFINE_MATHS(fma)
DEFINE_MATHS(sqrt)
DEFINE_MATHS(trunc)

/// Calls a kernel with the arguments of a gpu::Dispatch.
template <class Parameters, class... Memories>
void call_kernel(void (*kernel)(Parameters, Memories...), const void* parameters, void* const* memories) {
  struct InOrder {  // only braces fix the order in which arguments are worked out
    InOrder(decltype(kernel) function, const Parameters& first, Memories... rest) { function(first, rest...); }
  };
  const InOrder call{kernel, *static_cast<const Parameters*>(parameters), static_cast<Memories>(*memories++)...};
}
