// An enum class is compared with a number.

#include <upsweep/upsweep.hpp>

namespace up = upsweep;

enum class Phase { solid, liquid };

void call(const up::Queue& q, const up::Buffer<Phase>& phases, const up::Buffer<bool>& out) {
#ifdef MISTAKE
  up::map(q, phases, out, [](auto phase) { return phase == 1; });
#else
  up::map(q, phases, out, [](auto phase) { return up::cast<int>(phase) == 1; });
#endif
}
