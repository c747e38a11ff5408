// The user's atomics beside addition. Not every device has those of 64 bits, so they are made of exchanges. One that
// would change nothing makes none.

#define DEFINE_UPDATE(name, T, updated)                                           \
  FUNCTION T name##_##T(GLOBAL T* item, T value) {                                \
    for (T held = *(volatile GLOBAL T*)item, seen;; held = seen) {                \
      if ((updated) == held) return held;                                         \
      seen = (T)compare_exchange_8((GLOBAL u64*)item, (u64)held, (u64)(updated)); \
      if (seen == held) return held;                                              \
    }                                                                             \
  }

#define DEFINE_WIDE_ATOMICS(T)                                                  \
  DEFINE_UPDATE(atomic_min, T, value < held ? value : held)                     \
  DEFINE_UPDATE(atomic_max, T, held < value ? value : held)                     \
  DEFINE_UPDATE(atomic_or, T, held | value)                                     \
  DEFINE_UPDATE(atomic_and, T, (held & value))                                  \
  FUNCTION T atomic_compare_exchange_##T(GLOBAL T* item, T value, T expected) { \
    return (T)compare_exchange_8((GLOBAL u64*)item, (u64)expected, (u64)value); \
  }

#define DEFINE_NARROW_ATOMICS(T)                                                        \
  FUNCTION T atomic_min_##T(GLOBAL T* item, T value) { return fetch_min(item, value); } \
  FUNCTION T atomic_max_##T(GLOBAL T* item, T value) { return fetch_max(item, value); } \
  FUNCTION T atomic_or_##T(GLOBAL T* item, T value) { return fetch_or(item, value); }   \
  FUNCTION T atomic_and_##T(GLOBAL T* item, T value) { return fetch_and(item, value); } \
  FUNCTION T atomic_compare_exchange_##T(GLOBAL T* item, T value, T expected) {         \
    return (T)compare_exchange_4((GLOBAL u32*)item, (u32)expected, (u32)value);         \
  }

DEFINE_NARROW_ATOMICS(i32)
DEFINE_NARROW_ATOMICS(u32)
#if USES_WIDE_ATOMICS
DEFINE_WIDE_ATOMICS(i64)
DEFINE_WIDE_ATOMICS(u64)
#endif
