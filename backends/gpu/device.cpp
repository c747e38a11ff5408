#include "gpu/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/text.hpp"

namespace upsweep::gpu {

Device::Device(backend::Host& host, Target target) : host_(host), target_(std::move(target)) {
  apply_overrides(target_.tuning, detail::environment("UPSWEEP_TUNING"));
}

std::unique_ptr<backend::Kernel> Device::compile(const ir::Program& program) {
  for (Target target = target_;;) {
    const Source source = make_source(program, target);
    auto module = load(source, host_.cached_binary(compiler_identity() + source.text, [&] { return build(source); }));
    if (module->most_threads() < source.plan.threads() && source.plan.threads() > 1) {
      target.limits.threads_per_block = std::max<std::size_t>(module->most_threads(), 1);
      continue;
    }
    auto kernel = std::make_unique<Kernel>();
    kernel->plan = source.plan;
    kernel->resident_blocks = std::max<std::size_t>(module->resident_blocks(), 1) * target.limits.multiprocessors;
    kernel->module = std::move(module);
    return kernel;
  }
}

Error compile_error(std::string_view compiler, std::string_view messages) {
  return {Errc::compile_failed,
          fmt::format("{} refused a kernel; check that it matches the driver, and report this if it does:\n{:.4000}",
                      compiler, messages)};
}

Error vendor_error(std::string_view action, std::string_view status, bool is_out_of_memory) {
  if (is_out_of_memory) {
    return {Errc::out_of_memory, fmt::format("out of memory while {}: {}; free some buffers", action, status)};
  }
  return {
      Errc::device_failure,
      fmt::format("{} failed: {}; an earlier call may be the cause, and UPSWEEP_SYNC=1 shows which", action, status)};
}

Error out_of_memory(std::size_t asked, std::string_view available) {
  return {Errc::out_of_memory,
          fmt::format("out of memory: {} bytes were asked for and {}; free some buffers, or work in smaller pieces",
                      asked, available)};
}

}  // namespace upsweep::gpu
