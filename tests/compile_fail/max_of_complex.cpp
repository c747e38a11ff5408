// Complex numbers are reduced by an order that they do not have.

#include <complex>
#include <upsweep/complex.hpp>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<std::complex<float>>& z, const up::Buffer<std::complex<float>>& out) {
#ifdef MISTAKE
  up::reduce(q, z, out, up::max);
#else
  up::reduce(q, up::abs(z), out, up::max);
#endif
}
