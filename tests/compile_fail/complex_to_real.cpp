// Complex numbers are written to a buffer of real ones.

#include <complex>
#include <upsweep/complex.hpp>
#include <upsweep/upsweep.hpp>

namespace up = upsweep;

void call(const up::Queue& q, const up::Buffer<std::complex<float>>& z, const up::Buffer<float>& x) {
#ifdef MISTAKE
  up::map(q, z * z, x);
#else
  up::map(q, up::real(z * z), x);
#endif
}
