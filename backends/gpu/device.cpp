#include "gpu/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

#include "support/text.hpp"

namespace upsweep::gpu {
namespace {

/// A whole array needs just one kernel, unless it is put in order or in bins.
bool has_one_kernel(const ir::Program& program) {
  return program.layout == ir::Layout::whole && !ir::orders(program.kind) && !ir::is_histogram(program.kind);
}

/// A program's kernels. If there is just one, it is there from the start.
struct Family final : backend::Kernel {
  ir::Program program;

  mutable std::mutex mutex;
  mutable Limits limits;  // a compiled kernel may prove to allow fewer threads than the device
  mutable std::list<gpu::Kernel> kernels;
  mutable const gpu::Kernel* latest = nullptr;
  mutable backend::Lines latest_lines;
};

}  // namespace

Device::Device(backend::Host& host, Target target) : host_(host), target_(std::move(target)) {
  apply_overrides(target_.tuning, detail::environment("UPSWEEP_TUNING"));
}

std::unique_ptr<backend::Kernel> Device::compile(const ir::Program& program) {
  auto family = std::make_unique<Family>();
  family->program = program;
  adapt(family->program);
  family->limits = target_.limits;
  if (has_one_kernel(program)) kernel_for(*family, {});
  return family;
}

bool Device::fuses(const backend::Lines& rows) const { return FusedRows::suits(rows, target_.limits); }

const Kernel& Device::kernel_for(const backend::Kernel& compiled, const backend::Lines& lines) {
  const auto& family = static_cast<const Family&>(compiled);
  if (has_one_kernel(family.program) && !family.kernels.empty()) return family.kernels.front();

  const std::scoped_lock lock(family.mutex);
  while (family.latest == nullptr || family.latest_lines != lines) {
    const Schedule schedule = choose_schedule({family.program, family.limits, target_.tuning, lines});
    auto kernel = std::ranges::find(family.kernels, schedule, &Kernel::schedule);
    if (kernel == family.kernels.end()) {
      const Source source = make_source(family.program, schedule, target_.prelude);
      bool was_compiled = false;
      const auto compile = [&] {
        was_compiled = true;
        return build(source);
      };
      auto module = load(source, host_.cached_binary(compiler_identity() + source.text, compile));
      if (module->most_threads() < source.block.threads && source.plan.threads() > 1) {
        family.limits.threads_per_block = std::max<std::size_t>(module->most_threads(), 1);
        continue;
      }
      host_.log(fmt::format("loaded a kernel of {} threads from{}", source.block.threads, source.files));
      // A guess that is too high is harmless, as the other blocks start later. One too low leaves the device idle.
      std::size_t guess =
          ir::stores_each_item(family.program.kind) ? target_.tuning.scan_blocks : target_.tuning.reduce_blocks;
      if (!ir::combines(family.program.kind) || family.program.layout == ir::Layout::segments ||
          !family.program.totals.empty())
        guess = source.plan.blocks;
      const std::size_t resident =
          std::max<std::size_t>(module->resident_blocks().value_or(guess), 1) * family.limits.multiprocessors;
      kernel = family.kernels.insert(kernel, {schedule, source.block, std::move(module), resident});
      host_.count_kernel(was_compiled);
    }
    family.latest = &*kernel;
    family.latest_lines = lines;
  }
  return *family.latest;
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

}  // namespace upsweep::gpu
