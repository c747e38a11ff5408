// The part of the prelude that is particular to NVIDIA's GPUs, in PTX, which both CUDA and NVIDIA's OpenCL accept.
// COMPUTE_CAPABILITY is 70 or more.

FUNCTION void sync_lanes(void) { asm volatile("bar.warp.sync 0xFFFFFFFF;" ::: "memory"); }

FUNCTION u32 exchange(u32 word, u32 source) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xFFFFFFFF;" : "+r"(word) : "r"(source));
  return word;
}

#if (EXPERIMENT & 6) == 0
#define HINT ""
#elif (EXPERIMENT & 6) == 2
#define HINT ".cs"
#elif (EXPERIMENT & 6) == 4
#define HINT ".nc"
#else
#define HINT ".nc.L2::256B"
#endif
#if EXPERIMENT & 8
#define SHINT ".cs"
#else
#define SHINT ""
#endif
// Streams are used once, so they are marked as the first to leave the caches.
FUNCTION u32x4 load_streaming(const GLOBAL u32x4* address) {
  u32 x, y, z, w;
  asm volatile("ld.global" HINT ".v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "l"(address)
               : "memory");
  u32x4 vector;
  vector.x = x, vector.y = y, vector.z = z, vector.w = w;
  return vector;
}

FUNCTION void store_streaming(GLOBAL u32x4* address, u32x4 vector) {
  const u32 x = vector.x, y = vector.y, z = vector.z, w = vector.w;
  asm volatile("st.global" SHINT ".v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(x), "r"(y), "r"(z), "r"(w)
               : "memory");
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

FUNCTION void pause_briefly(void) { asm volatile("nanosleep.u32 100;"); }

// With OVERLAPS_LAUNCHES a kernel is set up while the one before it still runs, and waits here for that one's results.
FUNCTION void await_previous_kernel(void) {
#if OVERLAPS_LAUNCHES
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
