// A number is given for a field that is an enum class.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

enum class Phase { solid, liquid };

struct Sample {
  Phase phase;
  float mass;
};
UPSWEEP_STRUCT(Sample, phase, mass);

void call(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<Sample>& samples) {
#ifdef MISTAKE
  up::map(q, x, samples, [](auto v) { return up::make<Sample>(v > 0, v); });
#else
  up::map(q, x, samples, [](auto v) { return up::make<Sample>(up::cast<Phase>(v > 0), v); });
#endif
}
