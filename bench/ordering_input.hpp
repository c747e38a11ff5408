#pragma once

#include <cstddef>
#include <span>

#include "ordering.hpp"

namespace bench {

/// Otherwise the keys of a long input begin with those of any shorter one.
bool depends_on_count(Keys keys);

/// Fills the array with keys, which are the same in every run.
void generate_keys(Keys keys, std::span<std::byte> array);

}  // namespace bench
