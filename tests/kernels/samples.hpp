#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"

namespace upsweep::test {

struct Sample {
  std::string name;
  ir::Program program;
  backend::Lines lines;
};

/// One program of each kind that makes a kernel take a different shape, traced through the public API.
const std::vector<Sample>& samples();

}  // namespace upsweep::test
