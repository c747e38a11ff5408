#pragma once

#include <cstdint>

#include "cpu/interpreter/frame.hpp"
#include "cpu/kernel.hpp"
#include "cpu/threads/workers.hpp"

namespace upsweep::cpu {

void run_map(const Kernel& kernel, const Context& context, Workers& workers);
void run_reduce(const Kernel& kernel, const Context& context, Workers& workers);
void run_scan(const Kernel& kernel, const Context& context, Workers& workers);

}  // namespace upsweep::cpu
