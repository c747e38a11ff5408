#include "support.hpp"

void launch_test::visit_from_host_build(const up::Queue& q, const up::Buffer<int>& items) {
  up::launch(q, Visit{}, items, items.size());
}
