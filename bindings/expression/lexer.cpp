#include "expression/lexer.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace upsweep::expression {
namespace {

constexpr std::string_view kSpaces = " \t\r\n\f\v";
constexpr std::string_view kSymbols = "+-*/%&|^~!<>?:,()[]";
constexpr std::array<std::string_view, 8> kPairs = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

/// Spellings from C and Fortran that mean nothing here, or would be misread.
struct Stranger {
  std::string_view text;
  std::string_view remedy;
};

constexpr std::array<Stranger, 8> kStrangers{{
    {"**", "write pow(a, b)"},
    {"/=", "write != to compare"},
    {"++", "an expression changes nothing, so write + 1"},
    {"--", "an expression changes nothing, so write - 1, or put a space between two signs"},
    {"=", "write == to compare; the result is stored without an assignment"},
    {".and.", "write &&"},
    {".or.", "write ||"},
    {".not.", "write !"},
}};

// These know only ASCII, so that the locale plays no part.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::size_t word_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_part) - text.begin());
}

/// Takes in whatever touches the number, so that a bad one is reported whole.
std::size_t number_length(std::string_view text) {
  const std::string_view exponents = text.starts_with("0x") || text.starts_with("0X") ? "pP" : "eE";
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_exponent_sign = (c == '+' || c == '-') && exponents.find(text[length - 1]) != std::string_view::npos;
    if (!is_word_part(c) && c != '.' && !is_exponent_sign) break;
  }
  return length;
}

std::size_t symbol_length(const Source& source, std::size_t offset) {
  const std::string start = detail::lower_case(source.text.substr(offset, 5));
  if (std::ranges::any_of(kPairs, [&](std::string_view pair) { return start.starts_with(pair); })) return 2;
  for (const auto& [text, remedy] : kStrangers) {
    if (start.starts_with(text)) source.fail(offset, fmt::format("\"{}\" is not an operator; {}", text, remedy));
  }
  const char c = start[0];
  if (kSymbols.find(c) != std::string_view::npos) return 1;
  if (c > ' ' && c <= '~') source.fail(offset, fmt::format("\"{}\" has no meaning in an expression", c));
  source.fail(offset, fmt::format("the byte 0x{:02X} is not printable ASCII; retype the character there",
                                  static_cast<unsigned char>(c)));
}

}  // namespace

std::string Token::quoted() const { return kind == Kind::end ? "the end" : fmt::format("\"{:.80}\"", typed); }

Token token_at(const Source& source, std::size_t offset) {
  const std::size_t start = source.text.find_first_not_of(kSpaces, offset);
  if (start == std::string_view::npos) return {Token::Kind::end, offset, {}, {}};
  const std::string_view rest = source.text.substr(start);
  const auto take = [&](Token::Kind kind, std::size_t length) {
    return Token{kind, start, rest.substr(0, length), detail::lower_case(rest.substr(0, length))};
  };
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return take(Token::Kind::number, number_length(rest));
  }
  if (is_word_part(rest[0])) return take(Token::Kind::word, word_length(rest));
  return take(Token::Kind::symbol, symbol_length(source, start));
}

bool is_word(std::string_view text) { return !text.empty() && !is_digit(text[0]) && word_length(text) == text.size(); }

}  // namespace upsweep::expression
