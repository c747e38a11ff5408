#pragma once

#include <cstdint>

#include "cpu/frame.hpp"
#include "cpu/kernel.hpp"
#include "cpu/team.hpp"

namespace upsweep::cpu {

void run_map(const Kernel& kernel, const Call& call, Team& team);
void run_reduce(const Kernel& kernel, const Call& call, Team& team);
void run_scan(const Kernel& kernel, const Call& call, Team& team);

/// How many tiles ahead of its use input is asked for.
inline constexpr std::size_t kTilesAhead = 2;

}  // namespace upsweep::cpu
#include <cstdlib>
#define TUNE(n, d) (std::getenv(n) ? static_cast<std::size_t>(std::atoi(std::getenv(n))) : std::size_t{d})
