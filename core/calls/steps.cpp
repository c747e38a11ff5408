#include "calls/steps.hpp"

namespace upsweep::detail {

void Steps::refuse_capture(std::string_view cause) {
  if (as_part_of_call([&] { return queue_.is_capturing(); }))
    queue_.device().fail(name_of(primitive_), Errc::invalid_argument, cause);
}

std::optional<Trace>& Steps::later_room() {
  return as_part_of_call([&]() -> std::optional<Trace>& {
    if (jobs_.empty()) {
      jobs_.reserve(4);
      jobs_.push_back(first_job_);
    }
    jobs_.emplace_back();
    return later_.emplace_front();
  });
}

}  // namespace upsweep::detail
