#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cases.hpp"
#include "runner.hpp"

namespace bench {

struct Options {
  Settings settings;
  std::vector<Case> cases;           ///< Those that pass the filter: at least one.
  std::vector<std::string> devices;  ///< Empty for the default device.
  std::string json_path;             ///< Empty for no JSON.
  bool list = false;
};

/// The options, or the exit status if this has printed help or a complaint.
std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace bench
