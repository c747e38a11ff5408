// The part of the prelude that CUDA and HIP share. A prelude gives the kernels these names, and no others:
//
//   types          boolean, i8 to u64, f32, f64, u32x4; to_bits_ and from_bits_ for the two floats
//   declarations   FUNCTION, KERNEL(threads, blocks a multiprocessor), GLOBAL, LOCAL, ARENA_PARAMETER, DECLARE_ARENA
//   place          thread_index, block_index, block_count
//   order          sync_block, sync_lanes, await_previous_kernel
//   bits           highest_bit, count_ones, count_leading_zeros, high_product
//   atomics        fetch_add_ and compare_exchange_ for 4 and 8 bytes; fetch_min, fetch_max, fetch_or and fetch_and for
//                  an i32 or u32; claim, which sets a word that is 0 and says whether it did;
//                  raise_global, which takes the greater, or_global and xor_global, for a word; for one of shared
//                  memory the same with `_local`, fetch_add_local, and fetch_claim_local, which gives what it held
//
//   if HAS_EXCHANGE      exchange(word, lane modulo LANES); vote(holds), which gives a bit for each lane
//   if IS_SINGLE_PASS    load_relaxed and store_relaxed, for 8 bytes, or 4 with that suffix; pause_briefly; and
//                        count_in, an increment that releases the thread's writes and acquires those of the threads
//                        that counted in before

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
typedef uint4 u32x4;

#define FUNCTION static __device__ inline __attribute__((always_inline))
#define GLOBAL
#define LOCAL
#define ARENA_PARAMETER
#define DECLARE_ARENA extern __shared__ u32x4 arena[];

FUNCTION u32 to_bits_f32(f32 x) { return __float_as_uint(x); }
FUNCTION f32 from_bits_f32(u64 bits) { return __uint_as_float((u32)bits); }
FUNCTION u64 to_bits_f64(f64 x) { return (u64)__double_as_longlong(x); }
FUNCTION f64 from_bits_f64(u64 bits) { return __longlong_as_double((i64)bits); }

FUNCTION u32 thread_index(void) { return threadIdx.x; }
FUNCTION u32 block_index(void) { return blockIdx.x; }
FUNCTION u32 block_count(void) { return gridDim.x; }
FUNCTION void sync_block(void) { __syncthreads(); }
FUNCTION u32 highest_bit(u32 x) { return 31 - __clz((int)x); }
FUNCTION u32 count_ones(u64 x) { return __popcll(x); }
FUNCTION u32 count_leading_zeros(u64 x) { return __clzll((i64)x); }
FUNCTION u64 high_product(u64 a, u64 b) { return __umul64hi(a, b); }

FUNCTION bool claim(u32* word, u32 value) { return *(volatile u32*)word == 0 && atomicCAS(word, 0U, value) == 0; }
FUNCTION u32 fetch_add_4(u32* item, u32 value) { return atomicAdd(item, value); }
FUNCTION u64 fetch_add_8(u64* item, u64 value) { return atomicAdd(item, value); }
FUNCTION u32 fetch_add_local(u32* word, u32 value) { return atomicAdd(word, value); }
FUNCTION void raise_local(u32* word, u32 value) { atomicMax(word, value); }
FUNCTION void or_local(u32* word, u32 value) { atomicOr(word, value); }
FUNCTION void xor_local(u32* word, u32 value) { atomicXor(word, value); }
FUNCTION u32 fetch_claim_local(u32* word, u32 value) { return atomicCAS(word, 0U, value); }
FUNCTION u32 compare_exchange_4(u32* item, u32 expected, u32 value) { return atomicCAS(item, expected, value); }
FUNCTION u64 compare_exchange_8(u64* item, u64 expected, u64 value) { return atomicCAS(item, expected, value); }
#define fetch_min atomicMin
#define fetch_max atomicMax
#define fetch_or atomicOr
#define fetch_and atomicAnd
#define raise_global raise_local
#define or_global or_local
#define xor_global xor_local
