#include "calls/steps.hpp"

namespace upsweep::detail {

void Steps::refuse_capture(std::string_view cause) {
  if (as_part_of_call([&] { return queue_.is_capturing(); }))
    queue_.device().fail(name_of(primitive_), Errc::invalid_argument, cause);
}

void Steps::run() {
  as_part_of_call([&] { queue_.launch(primitive_, jobs_); });
  jobs_.clear();
  traces_.clear();
}

}  // namespace upsweep::detail
