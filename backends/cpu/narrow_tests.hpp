#pragma once

#include "ir/program.hpp"

namespace upsweep::cpu {

/// Whether the node converts an integer to a type that holds all its values.
bool is_widening(const ir::Function& function, const ir::Node& node);

/// Whether the node is the item's index, as it is or as another integer type.
bool is_cast_index(const ir::Function& function, ir::Id id);

/// C++ promotes a byte before it compares it with a number. This narrows the number instead, once for the call, so that
/// a vector holds four times the items.
ir::Function with_narrow_tests(const ir::Function& function);

}  // namespace upsweep::cpu
