// The report for programs.
#pragma once

#include <ostream>
#include <upsweep/device.hpp>
#include <vector>

#include "comparison.hpp"
#include "runner.hpp"

namespace bench {

void write_json(std::ostream& stream, const std::vector<upsweep::Device>& devices, const Settings& settings,
                const std::vector<Outcome>& outcomes);

}  // namespace bench
