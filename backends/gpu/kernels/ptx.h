// The part of the prelude that is particular to NVIDIA's GPUs, in PTX, which both CUDA and NVIDIA's OpenCL accept.
// COMPUTE_CAPABILITY is 70 or more.

#ifndef COMPUTE_CAPABILITY
#define COMPUTE_CAPABILITY (__CUDA_ARCH__ / 10)
#endif

#ifdef __OPENCL_VERSION__
#define OUTLINED __attribute__((noinline))
#else
#define OUTLINED static __device__ __attribute__((noinline))
#endif

FUNCTION void sync_lanes(void) { asm volatile("bar.warp.sync 0xFFFFFFFF;" ::: "memory"); }

FUNCTION u32 exchange(u32 word, u32 source) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xFFFFFFFF;" : "+r"(word) : "r"(source));
  return word;
}

FUNCTION u32 vote(bool holds) {
  u32 word = holds;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, 0xFFFFFFFF; }" : "+r"(word));
  return word;
}

FUNCTION u32 load_relaxed_4(const GLOBAL u32* address) {
  u32 value;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}

FUNCTION void store_relaxed_4(GLOBAL u32* address, u32 value) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

FUNCTION u64 load_relaxed(const GLOBAL u64* address) {
  u64 value;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
  return value;
}

FUNCTION void store_relaxed(GLOBAL u64* address, u64 value) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(value) : "memory");
}

FUNCTION u32 count_in(GLOBAL u32* counter) {
  u32 before;
  asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;" : "=r"(before) : "l"(counter) : "memory");
  return before;
}

// For a word that only lane 0 adds to. If ptxas sees that the address is the same in every lane, it sums across the
// warp first, and then waits on the spot for the answer.
#define fetch_add_alone add_in_lane_0
FUNCTION u64 add_in_lane_0(GLOBAL u64* counter, u64 value) {
  u32 zero;
  asm("mov.u32 %0, %%laneid;" : "=r"(zero));
  asm volatile("atom.relaxed.gpu.global.add.u64 %0, [%1], %0;" : "+l"(value) : "l"(counter + zero) : "memory");
  return value;
}

// If lanes may branch apart around one exchange, ptxas guards them all, which doubles the code. Yet the votes
// cost a reduce a sixth of its speed under OpenCL.
#if !defined(__OPENCL_VERSION__) || !defined(SPAN_LOADS)
#define TOGETHER in_every_lane
#endif
FUNCTION bool in_every_lane(bool holds) {
  u32 word = holds;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.all.pred p, p, 0xFFFFFFFF; selp.u32 %0, 1, 0, p; }"
               : "+r"(word));
  return word != 0;
}

FUNCTION void pause_briefly(void) { asm volatile("nanosleep.u32 40;"); }

#define expect_line prefetch_line
FUNCTION void prefetch_line(const GLOBAL u8* address) { asm volatile("prefetch.global.L1 [%0];" ::"l"(address)); }

// A histogram's table should stay in the second-level cache while its items stream through.
#ifdef CELL_WORDS
#define global_vector streamed_vector
FUNCTION u32x4 streamed_vector(const GLOBAL u8* address) {
  u32 x, y, z, w;
  asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(address));
  u32x4 vector;
  vector.x = x, vector.y = y, vector.z = z, vector.w = w;
  return vector;
}
#endif

// Has the second-level cache fetch the whole vectors among some bytes, of which there are at least 16.
#if COMPUTE_CAPABILITY >= 90
#define expect_bytes prefetch_bytes
FUNCTION void prefetch_bytes(const GLOBAL u8* address, u32 bytes) {
  const u32 skipped = (0 - (u32)(u64)address) % 16;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address + skipped), "r"((bytes - skipped) / 16 * 16));
}
#endif

// ptxas turns a 16-bit negation that is then widened into a 32-bit one, so that -(-32768) comes out as 32768. And
// it may swap the middle two of four converted bfloat16s that are put straight into 64 bits.
#define KEEP_WIDE keep_wide
FUNCTION u32 keep_wide(u32 word) {
  asm("" : "+r"(word));
  return word;
}

#define AS_BASE as_base
FUNCTION u64 as_base(u64 index) {
  asm("" : "+l"(index));
  return index;
}

// ptxas makes one instruction of this and the low half of the same product.
#ifdef __OPENCL_VERSION__
#define multiply_high_u32_u32 mul_hi
#else
#define multiply_high_u32_u32 __umulhi
#endif

// The hardware's conversions give the bits of the rows in operations.def, apart from a NaN's, in one instruction.
#define from_half_u16_f32 unpack_half
FUNCTION f32 unpack_half(u16 bits) {
  f32 x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

// These saturate, and give 0 for NaN, with no branch. Those of other widths do not do both.
#define to_integer_f32_i32 truncate_signed
FUNCTION i32 truncate_signed(f32 x) {
  i32 whole;
  asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(whole) : "f"(x));
  return whole;
}

#define to_integer_f32_u32 truncate_unsigned
FUNCTION u32 truncate_unsigned(f32 x) {
  u32 whole;
  asm("cvt.rzi.u32.f32 %0, %1;" : "=r"(whole) : "f"(x));
  return whole;
}

#define to_half_f32_u16 pack_half
FUNCTION u16 pack_half(f32 x) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

// The other way is only a shift.
#if COMPUTE_CAPABILITY >= 80
#define to_bfloat16_f32_u16 pack_bfloat16
FUNCTION u16 pack_bfloat16(f32 x) {
  u16 bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#endif

// A dividend of 0, as from a mask, would send its whole warp down the slow path of a division. With any divisor but 0,
// the quotient of this stand-in is finite.
#define divide_f32_f32 divided
FUNCTION f32 divided(f32 a, f32 b) {
  const f32 quotient = (a == 0 ? 0x1p-30F : a) / b;
  return a == 0 ? a * quotient : quotient;
}

// These give the bits of the rows in operations.def too, apart from a NaN's.
#if COMPUTE_CAPABILITY >= 80
#define min_f32_f32 lesser
FUNCTION f32 lesser(f32 a, f32 b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

#define max_f32_f32 greater
FUNCTION f32 greater(f32 a, f32 b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif

// With OVERLAPS_LAUNCHES a kernel is set up while the one before it still runs, and waits here for that one's results.
FUNCTION void await_previous_kernel(void) {
#if OVERLAPS_LAUNCHES
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
