#pragma once

#include <string>
#include <vector>

#include "comparison.hpp"

namespace bench {

/// Prints, for one device, how far each case is from the limit that its bytes set, the cases that are behind a peer,
/// and the mean lead of the scans.
void print_summary(const std::vector<Outcome>& outcomes, const std::string& device);

}  // namespace bench
