// The part of the prelude that is particular to AMD's GPUs. It uses the compiler's builtins, which every ROCm has,
// rather than HIP's warp functions, which differ between versions.

// Shared memory runs out before registers do, so the compiler needs no bound on those.
#define KERNEL(threads, blocks) extern "C" __global__ void __launch_bounds__(threads)

#if HAS_EXCHANGE && defined(__AMDGCN_WAVEFRONT_SIZE)
static_assert(LANES == __AMDGCN_WAVEFRONT_SIZE, "the runtime and the compiler disagree on the size of a wavefront");
#endif

// Left to itself the compiler works out every test of a lane's number before the scan's loop, and keeps each as a mask
// in scalar registers, of which there are too few. Hiding where the number comes from has it test on the spot.
FUNCTION u32 opaque_thread_index(void) {
  u32 index = thread_index();
  asm volatile("" : "+v"(index));
  return index % BLOCK_THREADS;
}
#define thread_index opaque_thread_index

#define AS_INDEX as_index
FUNCTION u64 as_index(u64 index) {
  asm("" : "+v"(index));
  return index;
}

// ROCm 5's hipRTC ignores the option that asks for this, and gives the hardware's root, which may be one place out.
// The signs of two exact residuals tell whether a neighbour is nearer.
FUNCTION f32 rounded_sqrt(f32 x) {
  const bool is_tiny = x < 0x1p-96F;  // the residuals would underflow
  const f32 scaled = is_tiny ? x * 0x1p32F : x;
  const f32 estimate = __builtin_amdgcn_sqrtf(scaled);
  const f32 below = from_bits_f32(to_bits_f32(estimate) - 1);
  const f32 above = from_bits_f32(to_bits_f32(estimate) + 1);
  f32 root = estimate;
  if (__builtin_fmaf(-below, estimate, scaled) <= 0) root = below;
  if (__builtin_fmaf(-above, estimate, scaled) > 0) root = above;
  return is_tiny ? root * 0x1p-16F : root;
}
FUNCTION f64 rounded_sqrt(f64 x) { return sqrt(x); }
#define sqrt rounded_sqrt

// A wavefront runs in lockstep, so this only keeps the compiler from moving accesses across it.
FUNCTION void sync_lanes(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// The instruction names a lane by a byte offset.
FUNCTION u32 exchange(u32 word, u32 source) {
  return (u32)__builtin_amdgcn_ds_bpermute((int)(source % LANES * 4), (int)word);
}

FUNCTION u64 vote(bool holds) { return __ballot(holds); }

// Agent scope gets past every cache that only part of the GPU sees. On gfx942 that includes the second level.
template <class Word>
FUNCTION Word load_relaxed(const Word* address) {
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class Word, class Value>
FUNCTION void store_relaxed(Word* address, Value value) {
  __hip_atomic_store(address, (Word)value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

#define load_relaxed_4 load_relaxed
#define store_relaxed_4 store_relaxed

// On gfx942 a release writes the second-level cache back, and must then wait for that. Some releases of LLVM drop the
// wait if no other access is under way (llvm-project#178316), so it is written out.
FUNCTION u32 count_in(u32* counter) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
#ifdef __GFX9__
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
  return __hip_atomic_fetch_add(counter, 1U, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}

// About 128 cycles. On early gfx908, a spin with no sleep can starve the wavefront that it waits for.
FUNCTION void pause_briefly(void) { __builtin_amdgcn_s_sleep(2); }

// The kernels of a stream never overlap.
FUNCTION void await_previous_kernel(void) {}
