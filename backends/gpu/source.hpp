#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/schedules/schedule.hpp"
#include "gpu/target.hpp"
#include "ir/program.hpp"

namespace upsweep::gpu {

/// One program's kernels for one target, ready to compile.
struct Source {
  Plan plan;
  Block block;
  std::string text;
  std::string files;                 ///< The names of those in kernels/ that follow the prelude, each after a space.
  std::vector<const char*> entries;  ///< As in Recipe.
};

/// Rewrites a program as the schedules need it.
void adapt(ir::Program& program);

/// The program must have been adapted.
Source make_source(const ir::Program& program, const Schedule& schedule, const std::string& prelude);

/// Takes a program as the runtime gives it, and plans it too.
Source make_source(ir::Program program, const Target& target, const backend::Lines& lines = {});

/// A file of kernels/, as it was embedded at build time.
std::string_view kernel_file(std::string_view name);

}  // namespace upsweep::gpu
