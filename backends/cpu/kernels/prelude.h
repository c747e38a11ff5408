// What the generated tile functions start from, in the C that GCC and Clang share. It includes no header, so a compiler
// with none installed still serves.

typedef unsigned char boolean;
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

_Static_assert(__FLT_EVAL_METHOD__ == 0 || __FLT_EVAL_METHOD__ == 16, "floats must be rounded after each operation");
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "floats must follow IEEE 754"
#endif

#define FUNCTION static inline __attribute__((always_inline))
#define APART static __attribute__((noinline))
#define KEEP_WIDE

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#define DEFINE_FLOAT_BITS(T, Unsigned)                                         \
  typedef union {                                                              \
    T value;                                                                   \
    Unsigned bits;                                                             \
  } Either_##T;                                                                \
  FUNCTION Unsigned to_bits_##T(T x) { return (Either_##T){.value = x}.bits; } \
  FUNCTION T from_bits_##T(u64 bits) { return (Either_##T){.bits = (Unsigned)bits}.value; }

DEFINE_FLOAT_BITS(f32, u32)
DEFINE_FLOAT_BITS(f64, u64)

#define from_bits_boolean (boolean)
#define from_bits_i8 (i8)
#define from_bits_u8 (u8)
#define from_bits_i16 (i16)
#define from_bits_u16 (u16)
#define from_bits_i32 (i32)
#define from_bits_u32 (u32)
#define from_bits_i64 (i64)
#define from_bits_u64 (u64)

#define BY_TYPE(name, x) _Generic(x, f32: __builtin_##name##f, f64: __builtin_##name)
#define ceil(x) BY_TYPE(ceil, x)(x)
#define copysign(x, y) BY_TYPE(copysign, x)(x, y)
#define fabs(x) BY_TYPE(fabs, x)(x)
#define floor(x) BY_TYPE(floor, x)(x)
#define fma(x, y, z) BY_TYPE(fma, x)(x, y, z)
#define sqrt(x) BY_TYPE(sqrt, x)(x)
#define trunc(x) BY_TYPE(trunc, x)(x)

// AVX2 cannot convert 64-bit integers, and one scalar step would make its whole loop scalar.
#if defined(__AVX2__) && !defined(__AVX512DQ__)

// Each half becomes the low bits of a double. Only their sum rounds.
FUNCTION f64 join_halves(u64 x, f64 bias) {
  const f64 high = from_bits_f64(to_bits_f64(0x1p84) | x >> 32), low = from_bits_f64(to_bits_f64(0x1p52) | (u32)x);
  return high - (0x1p84 + 0x1p52 + bias) + low;
}

// The low bits that a double may lack leave only a trace, which is enough to round the number to a float.
FUNCTION u64 shortened(u64 x, boolean is_long) {
  const u64 low = -(u64)is_long & 0x7FF;
  return (x | ((x & low) + low)) & ~low;
}

#define to_float_u64_f64(x) join_halves(x, 0)
#define to_float_i64_f64(x) join_halves((u64)(x) ^ 1ULL << 63, 0x1p63)
#define to_float_u64_f32(x) (f32) to_float_u64_f64(shortened(x, (x) >> 53 != 0))
#define to_float_i64_f32(x) (f32) to_float_i64_f64(shortened(x, ((u64)(x) + (1ULL << 53)) >> 54 != 0))

#endif

FUNCTION u32 count_ones(u64 x) { return __builtin_popcountll(x); }
FUNCTION u32 count_leading_zeros(u64 x) { return x == 0 ? 64 : __builtin_clzll(x); }
FUNCTION u64 high_product(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }

// These two are backend::Binding and cpu::NativeContext.
typedef struct {
  u8* handle;
  u64 offset;
  u64 count;
} Binding;

typedef struct {
  const Binding* buffers;
  const u64* arguments;
  const void* launch;
  void (*report)(const void* launch, u32 cause, u64 index, u64 count);
  boolean is_alone;
} Context;

// The signature of cpu::TileFunction. Positions are signed here, as a compiler then knows that they do not wrap.
#define TILE_PARAMETERS const Context *c, i64 first, i64 count, u8 *const *in, u8 *const *out, u8 *scratch
#define TILE_ARGUMENTS c, first, count, in, out, scratch

// GCC would keep the two parts in a register each, and add them at every use.
FUNCTION u8* address_of(const Context* c, u32 slot) {
  u8* address = c->buffers[slot].handle + c->buffers[slot].offset;
  __asm__("" : "+r"(address));
  return address;
}

// The items in each array of the scratch.
FUNCTION u64 room_for(u64 count) { return (count / 64 + 1) * 64; }

APART __attribute__((cold)) void report(const Context* c, u32 cause, u64 index, u64 count) {
  c->report(c->launch, cause, index, count);
}

FUNCTION boolean is_in_range(const Context* c, u32 cause, u64 index, u64 count) {
  if (__builtin_expect(index < count, 1)) return 1;
  report(c, cause, index, count);
  return 0;
}

#define DEFINE_ADD_TO(T)                                                          \
  FUNCTION T add_to_##T(void* place, T value, boolean is_alone) {                 \
    if (!is_alone) return __atomic_fetch_add((T*)place, value, __ATOMIC_RELAXED); \
    const T before = *(T*)place;                                                  \
    *(T*)place = before + value;                                                  \
    return before;                                                                \
  }

DEFINE_ADD_TO(u32)
DEFINE_ADD_TO(u64)

// One that would change nothing needs no locked instruction.
#define DEFINE_UPDATE(name, T, updated)                                                                    \
  FUNCTION T name##_##T(T* place, T value, T expected, boolean is_alone) {                                 \
    T held = __atomic_load_n(place, __ATOMIC_RELAXED);                                                     \
    if (is_alone && (updated) != held) *place = (updated);                                                 \
    while (!is_alone && (updated) != held &&                                                               \
           !__atomic_compare_exchange_n(place, &held, (updated), 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) { \
    }                                                                                                      \
    return held;                                                                                           \
  }

#define DEFINE_UPDATES(T)                                   \
  DEFINE_UPDATE(atomic_min, T, value < held ? value : held) \
  DEFINE_UPDATE(atomic_max, T, held < value ? value : held) \
  DEFINE_UPDATE(atomic_or, T, held | value)                 \
  DEFINE_UPDATE(atomic_and, T, (held & value))              \
  DEFINE_UPDATE(atomic_compare_exchange, T, held == expected ? value : held)

DEFINE_UPDATES(i32)
DEFINE_UPDATES(u32)
DEFINE_UPDATES(i64)
DEFINE_UPDATES(u64)

// The compiler learns nothing of where the result came from.
FUNCTION i32 opaque(i32 value) {
  __asm__("" : "+r"(value));
  return value;
}

// `select` with no branch. The mask is -1 or 0.
FUNCTION u32 blend_u32(u32 a, u32 b, i32 mask) { return (a & mask) | (b & ~mask); }
FUNCTION u64 blend_u64(u64 a, u64 b, i64 mask) { return (a & mask) | (b & ~mask); }
FUNCTION f32 blend_f32(f32 a, f32 b, i32 mask) {
  return from_bits_f32(blend_u32(to_bits_f32(a), to_bits_f32(b), mask));
}
FUNCTION f64 blend_f64(f64 a, f64 b, i32 mask) {
  return from_bits_f64(blend_u64(to_bits_f64(a), to_bits_f64(b), mask));
}

FUNCTION u64 least(u64 a, u64 b) { return a < b ? a : b; }
FUNCTION u64 first_bits(u64 count) { return count < 64 ? (1ULL << count) - 1 : ~0ULL; }

// The items from `begin` to `end`, in blocks from `at` to `stop`; and those items `i` of a block that have a bit.
#define FOR_EACH_BLOCK for (i64 at = begin, stop; stop = least(at + 64, end), at < end; at += 64)
#define FOR_EACH_BIT(bits)                           \
  for (u64 rest = bits; rest != 0; rest &= rest - 1) \
    for (i64 i = at + __builtin_ctzll(rest), once = 1; once; once = 0)

// A bit for each of the first `count` flags, up to 64. It reads 64 bytes.
FUNCTION u64 bits_of(const boolean* flags, u64 count) {
  u64 bits = 0;
#ifdef __SSE2__
  typedef char Sixteen __attribute__((vector_size(16), aligned(1)));
#pragma GCC unroll 4
  for (u32 at = 0; at < 64; at += 16) bits |= (u64)__builtin_ia32_pmovmskb128(-*(const Sixteen*)(flags + at)) << at;
#else
  for (u32 at = 0; at < 64; ++at) bits |= (u64)(flags[at] & 1) << at;
#endif
  return bits & first_bits(count);
}

FUNCTION boolean is_any_set(const boolean* flags, u64 begin, u64 end) {
  for (u64 at = begin; at < end; at += 64) {
    if (bits_of(flags + at, end - at) != 0) return 1;
  }
  return 0;
}

// The number that trace/division.cpp divides by, in words of so many bits, with that multiplier and total shift.
FUNCTION u64 divisor_of(u64 multiplier, u32 height, u32 bits) {
  typedef unsigned __int128 u128;
  return (~(u128)0 >> (128 - bits - height)) / (((u128)1 << bits) + multiplier) + 1;
}

// Whether finding so many legs has cost more than it saves on their items. The edges of a stencil make a few short
// ones.
FUNCTION boolean are_too_short(i64 legs, i64 items) { return (legs - 8) * 6 > items; }
