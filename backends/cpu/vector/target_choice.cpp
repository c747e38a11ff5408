#include "cpu/vector/target_choice.hpp"

#include <fmt/format.h>

#include <string>
#include <upsweep/error.hpp>
#include <vector>

#include "cpu/vector/targets.hpp"
#include "support/text.hpp"
//
#include <hwy/targets.h>

namespace upsweep::cpu {

void choose_target() {
  const std::string wanted = detail::lower_case(detail::environment("UPSWEEP_CPU_TARGET"));
  if (wanted.empty()) return;
  std::vector<std::string> names;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    names.push_back(detail::lower_case(hwy::TargetName(target)));
    if (wanted != names.back() && (wanted != "baseline" || target != HWY_STATIC_TARGET)) continue;
    hwy::DisableTargets(target - 1);  // the better ones have the lower bits
    return;
  }
  throw Error(Errc::no_device, fmt::format(R"(UPSWEEP_CPU_TARGET is "{}", and this processor has only {} and baseline)",
                                           wanted, fmt::join(names, ", ")));
}

}  // namespace upsweep::cpu
