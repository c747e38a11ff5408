#include "stand_in.hpp"

std::unique_ptr<upsweep::backend::Backend> upsweep::backend::create_builtin() {
  return std::make_unique<test::StandIn>("STAND_IN_cpu");
}
