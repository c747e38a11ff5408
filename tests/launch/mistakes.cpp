// Each mistake, under MISTAKE and its own macro, must be refused with a message that leads to its remedy.

#include <upsweep/launch.hpp>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

namespace {

UPSWEEP_KERNEL void set(int* x, int value) { *x = value; }

[[maybe_unused]] void launches(const up::Queue& q, const up::Buffer<int>& x, const up::Scalar<int>& sum) {
  const auto lambda = [](int* p, int value) { *p = value; };
#if defined(MISTAKE) && defined(SCALAR_AS_ARGUMENT)
  up::launch(q, lambda, x, sum);
#elif defined(MISTAKE) && defined(FUNCTION_AS_FUNCTOR)
  up::launch(q, set, x, 1);
#elif defined(MISTAKE) && defined(LAMBDA_AS_KERNEL)
  up::launch_kernel(q, lambda, x, 1);
#elif defined(MISTAKE) && defined(MISSING_ARGUMENT)
  up::launch_kernel(q, set, x);
#else
  up::launch(q, lambda, x, sum.get());
  up::launch_kernel(q, set, x, 1);
#endif
}

}  // namespace
