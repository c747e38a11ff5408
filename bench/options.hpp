#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cases.hpp"
#include "runner.hpp"

namespace bench {

struct Options {
  Settings settings;
  std::vector<Case> cases;             ///< Those that pass the filter: at least one.
  std::vector<std::string> devices;    ///< Empty for the default device.
  std::string json_path;               ///< Empty for no JSON.
  std::vector<std::string> too_large;  ///< The cases that pass the filter, but have a size that does not fit.
  bool list = false;
  bool summary = false;
};

/// The options, or the exit status if this has printed help or a complaint.
std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace bench
