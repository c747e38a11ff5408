#pragma once

#include <cstdint>

#include "cpu/frame.hpp"
#include "cpu/kernel.hpp"
#include "cpu/team.hpp"

namespace upsweep::cpu {

void run_map(const Kernel& kernel, const Call& call, Team& team);
void run_reduce(const Kernel& kernel, const Call& call, Team& team);
void run_scan(const Kernel& kernel, const Call& call, Team& team);

}  // namespace upsweep::cpu
