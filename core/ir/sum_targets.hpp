#pragma once

#include <cstddef>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::ir {

/// The slots to which a program only adds, by `atomic_add`, and never looks at what they held. A backend may sum those
/// additions elsewhere first, unless another slot would show that.
std::vector<std::size_t> sum_targets(const Program& program);

}  // namespace upsweep::ir
