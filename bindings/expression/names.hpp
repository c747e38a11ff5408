// What the names in an expression stand for.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "dynamic/array.hpp"

namespace upsweep::expression {

using namespace dynamic;

using Meaning = std::variant<Number, Array>;

class Names {
 public:
  /// Ignores letter case and surrounding spaces. Throws for a name that is malformed, reserved or taken.
  void define(std::string_view name, Meaning meaning);

  /// Takes lower case, and gives null for a name that is not defined.
  [[nodiscard]] const Meaning* find(std::string_view name) const;

  /// A clause for a message, which lists the names.
  [[nodiscard]] std::string listing() const;

 private:
  std::map<std::string, Meaning, std::less<>> meanings_;
};

/// The value of `true`, `false`, `inf` or `nan`.
std::optional<Number> find_constant(std::string_view name);

}  // namespace upsweep::expression
