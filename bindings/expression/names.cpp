#include "expression/names.hpp"

#include <upsweep/upsweep.h>

#include <limits>
#include <upsweep/value.hpp>
#include <utility>

#include "expression/lexer.hpp"
#include "support/text.hpp"

namespace upsweep::expression {

void Names::define(std::string_view name, Meaning meaning) {
  name = detail::trimmed(name);
  const auto refuse = [&](std::string_view cause) {
    throw Error(Errc::invalid_argument,
                fmt::format("the argument name \"{}\" {}", name.substr(0, UPSWEEP_MAX_NAME_LENGTH + 1), cause));
  };
  if (name.size() > UPSWEEP_MAX_NAME_LENGTH) {
    refuse(fmt::format("is longer than {} characters", int{UPSWEEP_MAX_NAME_LENGTH}));
  }
  if (!is_word(name)) refuse("is not a name; use letters, digits and _, and do not start with a digit");
  std::string key = detail::lower_case(name);
  if (key == "i" || key == "left" || key == "right" || find_constant(key) || find_item_type(key)) {
    refuse("already has a meaning in expressions; choose another");
  }
  if (!meanings_.emplace(std::move(key), std::move(meaning)).second) {
    refuse("is given twice; letter case does not tell names apart");
  }
}

const Meaning* Names::find(std::string_view name) const {
  const auto found = meanings_.find(name);
  return found == meanings_.end() ? nullptr : &found->second;
}

std::string Names::listing() const {
  std::string list;
  for (const auto& [name, meaning] : meanings_) list += (list.empty() ? "" : ", ") + name;
  return list.empty() ? "the call has no arguments" : fmt::format("the call's arguments are {:.400}", list);
}

std::optional<Number> find_constant(std::string_view name) {
  if (name == "true" || name == "false") return detail::to_number(name == "true");
  if (name == "inf") return detail::to_number(std::numeric_limits<float>::infinity());
  if (name == "nan") return detail::to_number(std::numeric_limits<float>::quiet_NaN());
  return std::nullopt;
}

}  // namespace upsweep::expression
