// The prelude for OpenCL C 1.2. It defines the names that cuda_like.h lists. With HAS_PTX, ptx.h follows it.
// Only PoCL has POCL_RELEASE, its major version.

#pragma OPENCL FP_CONTRACT OFF

typedef uchar boolean;
typedef char i8;
typedef uchar u8;
typedef short i16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef float f32;
typedef uint4 u32x4;
// A tile is written in pieces of one width and read in another, and a lone work-item has no barrier between the two.
typedef ushort __attribute__((may_alias)) u16;
typedef ulong __attribute__((may_alias)) u64;

#define FUNCTION static inline __attribute__((always_inline))
#define KERNEL(threads, blocks) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define GLOBAL __global
#define LOCAL __local
// The type of its items is what aligns it.
#define ARENA_PARAMETER , __local u32x4* arena
#if POCL_RELEASE >= 7 && BLOCK_THREADS == 1
// PoCL 7 puts barriers of its own in loops that a whole group takes together, and may then run part of a lone work-item
// twice. After this test, which starts each kernel, it finds no such loop.
#define DECLARE_ARENA \
  if (get_local_id(0) != 0) return;
#else
#define DECLARE_ARENA
#endif

FUNCTION u32 to_bits_f32(f32 x) { return as_uint(x); }
FUNCTION f32 from_bits_f32(u64 bits) { return as_float((u32)bits); }

#if HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
FUNCTION u64 to_bits_f64(f64 x) { return as_ulong(x); }
FUNCTION f64 from_bits_f64(u64 bits) { return as_double(bits); }
#endif

FUNCTION u32 thread_index(void) { return LANES * WARPS == 1 ? 0 : (u32)get_local_id(0); }
FUNCTION u32 block_index(void) { return (u32)get_group_id(0); }
FUNCTION u32 block_count(void) { return (u32)get_num_groups(0); }
FUNCTION u32 highest_bit(u32 x) { return 31 - clz(x); }
FUNCTION u32 count_ones(u64 x) { return (u32)popcount(x); }
FUNCTION u32 count_leading_zeros(u64 x) { return (u32)clz(x); }
FUNCTION u64 high_product(u64 a, u64 b) { return mul_hi(a, b); }

// Device memory is ordered too: in a scan in place, one work-item overwrites what another has read.
FUNCTION void sync_block(void) {
#if LANES * WARPS > 1
#if POCL_RELEASE == 5 && defined(ORDER_MAY_FAIL)
  // PoCL 5 crashes where, in a loop, both arms of a branch end in branches of their own that meet at a barrier.
  // So in the kernels that order items they meet here, at a branch that it cannot remove. That suits only kernels in
  // which whatever has a conditional barrier also ends with one: it makes fused rows give wrong results.
  volatile bool never = false;
  if (never) never = false;
#endif
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(__SPIR__)
  // Where a branch comes straight after a barrier, PoCL 3 and 5 send the whole group one way. Empty assembly would part
  // the two as well, but any assembly crashes PoCL 5 and 6.
  volatile bool spacer = false;
#endif
#endif
}

FUNCTION bool claim(GLOBAL u32* word, u32 value) { return atomic_cmpxchg((volatile GLOBAL u32*)word, 0U, value) == 0; }
FUNCTION u32 fetch_add_4(GLOBAL u32* item, u32 value) { return atomic_add((volatile GLOBAL u32*)item, value); }
FUNCTION u32 fetch_add_local(LOCAL u32* word, u32 value) { return atomic_add((volatile LOCAL u32*)word, value); }
FUNCTION u32 fetch_claim_local(LOCAL u32* word, u32 value) {
  return atomic_cmpxchg((volatile LOCAL u32*)word, 0U, value);
}

FUNCTION u32 compare_exchange_4(GLOBAL u32* item, u32 expected, u32 value) {
  return atomic_cmpxchg((volatile GLOBAL u32*)item, expected, value);
}
#define fetch_min atomic_min
#define fetch_max atomic_max
#define fetch_or atomic_or
#define fetch_and atomic_and

#define DEFINE_ATOMICS(space, SPACE)                                                                        \
  FUNCTION void raise_##space(SPACE u32* word, u32 value) { atomic_max((volatile SPACE u32*)word, value); } \
  FUNCTION void or_##space(SPACE u32* word, u32 value) { atomic_or((volatile SPACE u32*)word, value); }     \
  FUNCTION void xor_##space(SPACE u32* word, u32 value) { atomic_xor((volatile SPACE u32*)word, value); }

DEFINE_ATOMICS(local, LOCAL)
DEFINE_ATOMICS(global, GLOBAL)

#if HAS_WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
FUNCTION u64 fetch_add_8(GLOBAL u64* item, u64 value) { return atom_add((volatile GLOBAL ulong*)item, value); }
FUNCTION u64 compare_exchange_8(GLOBAL u64* item, u64 expected, u64 value) {
  return atom_cmpxchg((volatile GLOBAL ulong*)item, expected, value);
}
#endif

#if HAS_PTX

#define OVERLAPS_LAUNCHES 0
#define asm __asm__  // the short spelling is not a keyword in OpenCL C

#else

// The whole work-group acts as one warp.
FUNCTION void sync_lanes(void) { sync_block(); }

// The kernels of a queue never overlap.
FUNCTION void await_previous_kernel(void) {}

#endif
