#pragma once

#include <string>
#include <upsweep/device.hpp>
#include <vector>

namespace conformance {

/// Prints the table of results by device, then the totals. `missing` says why a device that was asked for could not
/// start, and counts as one failure unless it is empty.
void print_report(const std::vector<upsweep::DeviceInfo>& devices, const std::string& missing);

}  // namespace conformance
