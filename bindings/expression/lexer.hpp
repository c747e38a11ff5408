// Cuts an expression into tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "expression/source.hpp"

namespace upsweep::expression {

struct Token {
  enum class Kind : std::uint8_t { word, number, symbol, end };

  Kind kind;
  std::size_t offset;
  std::string_view typed;
  std::string text;  ///< In lower case.

  /// As a message names it.
  [[nodiscard]] std::string quoted() const;
};

/// The first token at or after `offset`.
Token token_at(const Source& source, std::size_t offset);

inline Token token_after(const Source& source, const Token& token) {
  return token_at(source, token.offset + token.typed.size());
}

/// Whether the whole text would be one token of the kind `word`.
bool is_word(std::string_view text);

}  // namespace upsweep::expression
