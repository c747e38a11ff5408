// The instruction sets for which Highway builds the steps. Include this before any Highway header.
#pragma once

// Processors older than AVX2 run the baseline build. The fused steps keep vectors in arrays, which the scalable vectors
// of SVE and RVV do not allow. Every file must have the same set: Highway's dispatch is an inline function that depends
// on it, and an unoptimised build keeps only one copy of that.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif
