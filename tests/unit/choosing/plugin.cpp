#include "gpu/plugin.hpp"

#include "stand_in.hpp"

namespace {

struct Backend : upsweep::test::StandIn {
  Backend() : StandIn(VARIABLE) {}
};

}  // namespace

UPSWEEP_DEFINE_PLUGIN(Backend);
