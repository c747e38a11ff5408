// The report for people, on standard output.
#pragma once

#include <upsweep/device.hpp>
#include <vector>

#include "comparison.hpp"
#include "runner.hpp"

namespace bench {

void print_heading(const std::vector<upsweep::Device>& devices, const Settings& settings);

/// A row for each device, then a line for each failure.
void print_rows(const Outcome& outcome);

void print_verdict(const std::vector<Outcome>& outcomes, const Settings& settings);

}  // namespace bench
