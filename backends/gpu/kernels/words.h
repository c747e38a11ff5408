// Values travel as runs of 32-bit words: between memory and registers, between lanes, and between blocks. Every offset
// and size here is a constant once loops are unrolled, so the words stay in registers.

#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// These two go before a loop that stores items.
#if HAS_HEAVY_STORE
#define UNROLL_STORES ROLLED
#define UNROLL_SOME_STORES ROLLED
#else
#define UNROLL_STORES UNROLL
#define UNROLL_SOME_STORES _Pragma("unroll 4")
#endif

// Chooses between two declarations. A prelude defines it for a compiler that needs accumulators to have no padding.
#ifndef IF_UNPADDED
#define IF_UNPADDED(then, otherwise) otherwise
#endif

// Declares a function that should be compiled once, and called. A prelude defines it where calls are cheap.
#ifndef OUTLINED
#define OUTLINED FUNCTION
#endif

// Wraps a word that is made of 16-bit parts, or is about to be cut to one. A prelude defines it for a compiler that
// must not work on the parts.
#ifndef KEEP_WIDE
#define KEEP_WIDE
#endif

// Wraps an index to which constants are about to be added. A prelude defines it for a compiler that would otherwise add
// them to a part of the index, ahead of the loop, and hold a register for each.
#ifndef AS_BASE
#define AS_BASE
#endif

// Wraps a whole index. A prelude defines it for a compiler that would otherwise take the constants out of it, and hold
// a scalar register for each.
#ifndef AS_INDEX
#define AS_INDEX
#endif

// A prelude defines it where the cache can be asked to fetch memory.
#ifndef expect_bytes
#define expect_bytes(address, bytes)
#endif
#ifndef expect_line
#define expect_line(address)
#endif

// A prelude defines it where an atomic from one thread, which is lane 0, has a quicker form.
#ifndef fetch_add_alone
#define fetch_add_alone fetch_add_8
#endif

// Wraps a test that the lanes of a warp may as well pass together. A prelude defines it for a compiler that does better
// if it knows that they do.
#ifndef TOGETHER
#define TOGETHER
#endif

FUNCTION u64 least(u64 a, u64 b) { return a < b ? a : b; }
FUNCTION u32 least_4(u32 a, u32 b) { return a < b ? a : b; }
FUNCTION u32 lowest_bit(u32 word) { return highest_bit(word & (0 - word)); }

FUNCTION u64 pair_of(u32 low, u32 high) { return KEEP_WIDE(low) | (u64)KEEP_WIDE(high) << 32; }

// `at` and `bytes` are in bytes. A value of 4 or 8 bytes starts on a word.
FUNCTION u64 get_bits(const u32* words, u32 at, u32 bytes) {
  if (bytes == 8) return words[at / 4] | (u64)words[at / 4 + 1] << 32;
  return words[at / 4] >> (at % 4 * 8);
}

// The place must hold zeros, and `bits` nothing above its `bytes`.
FUNCTION void put_bits(u32* words, u32 at, u32 bytes, u64 bits) {
  words[at / 4] |= (u32)bits << (at % 4 * 8);
  if (bytes == 8) words[at / 4 + 1] = (u32)(bits >> 32);
}

#define DEFINE_BITS(T, Unsigned)                             \
  FUNCTION Unsigned to_bits_##T(T x) { return (Unsigned)x; } \
  FUNCTION T from_bits_##T(u64 bits) { return (T)bits; }

DEFINE_BITS(boolean, u8)
DEFINE_BITS(i8, u8)
DEFINE_BITS(u8, u8)
DEFINE_BITS(i16, u16)
DEFINE_BITS(u16, u16)
DEFINE_BITS(i32, u32)
DEFINE_BITS(u32, u32)
DEFINE_BITS(i64, u64)
DEFINE_BITS(u64, u64)

// A prelude defines the first where a kernel's input is better kept out of the caches.
#ifndef global_vector
#define global_vector(address) *(const GLOBAL u32x4*)(address)
#endif
#define local_vector(address) *(const LOCAL u32x4*)(address)

// Defines one aligned access of 1, 2, 4, 8 or 16 bytes, in one address space.
#define DEFINE_ACCESS(space, SPACE)                                                       \
  FUNCTION void read_##space(u32* words, const SPACE u8* address, u32 bytes) {            \
    if (bytes == 16) {                                                                    \
      const u32x4 vector = space##_vector(address);                                       \
      words[0] = vector.x, words[1] = vector.y, words[2] = vector.z, words[3] = vector.w; \
    } else if (bytes == 8) {                                                              \
      const u64 pair = *(const SPACE u64*)address;                                        \
      words[0] = (u32)pair, words[1] = (u32)(pair >> 32);                                 \
    } else if (bytes == 4) {                                                              \
      words[0] = *(const SPACE u32*)address;                                              \
    } else {                                                                              \
      words[0] = bytes == 2 ? *(const SPACE u16*)address : *address;                      \
    }                                                                                     \
  }                                                                                       \
  FUNCTION void write_##space(SPACE u8* address, const u32* words, u32 bytes) {           \
    if (bytes == 16) {                                                                    \
      u32x4 vector;                                                                       \
      vector.x = words[0], vector.y = words[1], vector.z = words[2], vector.w = words[3]; \
      *(SPACE u32x4*)address = vector;                                                    \
    } else if (bytes == 8) {                                                              \
      *(SPACE u64*)address = pair_of(words[0], words[1]);                                 \
    } else if (bytes == 4) {                                                              \
      *(SPACE u32*)address = words[0];                                                    \
    } else if (bytes == 2) {                                                              \
      *(SPACE u16*)address = (u16)words[0];                                               \
    } else {                                                                              \
      *address = (u8)words[0];                                                            \
    }                                                                                     \
  }

DEFINE_ACCESS(global, GLOBAL)
DEFINE_ACCESS(local, LOCAL)

// Of those into which an aligned run of `bytes` can be cut.
FUNCTION u32 widest_access(u32 bytes) { return (u32)least(bytes & (0 - bytes), 16); }

// These two move an aligned run of 1 or 2 bytes, or of whole words.
FUNCTION void read_run(u32* words, const GLOBAL u8* address, u32 bytes) {
  UNROLL
  for (u32 done = 0; done < bytes; done += widest_access(bytes))
    read_global(words + done / 4, address + done, widest_access(bytes));
}

FUNCTION void write_run(GLOBAL u8* address, const u32* words, u32 bytes) {
  UNROLL
  for (u32 done = 0; done < bytes; done += widest_access(bytes))
    write_global(address + done, words + done / 4, widest_access(bytes));
}
