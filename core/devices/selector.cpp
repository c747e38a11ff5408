#include "devices/selector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <upsweep/error.hpp>

#include "support/one_of.hpp"
#include "support/text.hpp"

namespace upsweep::detail {
namespace {

constexpr std::size_t kLongestSelector = 1024;

constexpr auto kAliases = std::to_array<std::string_view>({
#define UPSWEEP_BACKEND_ROW(name, alias, ...) alias,
#include <upsweep/detail/backends.def>
});

[[noreturn]] void refuse(std::string_view cause) {
  throw Error(Errc::invalid_argument, fmt::format("{}; use auto, {}, with an optional index as in cuda:1, or a "
                                                  "comma-separated list of those",
                                                  cause, one_of(kBackendNames)));
}

Choice parse_choice(std::string_view text) {
  const auto parts = split(text, ':');
  std::string name = lower_case(parts[0]);
  for (std::size_t backend = 0; backend < kAliases.size(); ++backend) {
    if (!name.empty() && name == kAliases[backend]) name = kBackendNames[backend];
  }
  Choice choice;
  choice.backend = static_cast<std::size_t>(std::ranges::find(kBackendNames, name) - kBackendNames.begin());
  if (choice.backend == kBackendNames.size()) refuse(fmt::format("\"{}\" is not a backend", text));
  if (parts.size() > 1) {
    const auto index = parse_count(parts[1]);
    if (parts.size() > 2 || !index) refuse(fmt::format("\"{}\" does not end in a device index", text));
    choice.index = *index;
  }
  return choice;
}

}  // namespace

std::vector<Choice> parse_selector(std::string_view text) {
  if (text.size() > kLongestSelector) refuse(fmt::format("the name is longer than {} characters", kLongestSelector));
  std::vector<Choice> choices;
  for (const std::string_view piece : split(trimmed(text).empty() ? "auto" : text, ',')) {
    if (lower_case(piece) == "auto") {
      for (std::size_t backend = 0; backend < kBackendNames.size(); ++backend) {
        choices.push_back({backend, 0, kBackendNames[backend] != "cpu"});
      }
    } else if (!piece.empty()) {
      choices.push_back(parse_choice(piece));
    }
  }
  if (choices.empty()) refuse(fmt::format("\"{}\" names no backend", text));
  return choices;
}

}  // namespace upsweep::detail
