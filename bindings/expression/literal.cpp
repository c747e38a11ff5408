#include "expression/literal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <upsweep/value.hpp>

#include "ir/float_mode.hpp"
#include "ir/types.hpp"

namespace upsweep::expression {
namespace {

using detail::Number;
using detail::Type;

constexpr std::array<std::string_view, 8> kIntegerSuffixes = {"", "u", "l", "ll", "ul", "ull", "lu", "llu"};

struct Literal {
  const Source& source;
  const Token& token;
  bool is_hex = token.text.starts_with("0x");
  std::string_view digits = std::string_view(token.text).substr(is_hex ? 2 : 0);

  [[noreturn]] void fail(std::string_view cause) const {
    source.fail(token.offset, fmt::format("{} {}", token.quoted(), cause));
  }

  [[noreturn]] void fail_as_malformed() const {
    fail("is not a number; write one as in C, such as 12, 0xFF, 1u, 2.5, 1e-3 or 2.5f");
  }

  template <class T>
  [[nodiscard]] Number read_float(std::string_view text) const {
    const ir::StandardFloatMode mode;
    T value{};
    const auto [end, error] =
        std::from_chars(text.begin(), text.end(), value, is_hex ? std::chars_format::hex : std::chars_format::general);
    if (end != text.end()) fail_as_malformed();
    if (error != std::errc()) fail(sizeof(T) == 4 ? "is out of a float's range" : "is out of a double's range");
    return detail::to_number(value);
  }

  [[nodiscard]] Number read_integer() const {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, is_hex ? 16 : 10);
    const std::string_view suffix(end, digits.end());
    if (error == std::errc::invalid_argument || std::ranges::count(kIntegerSuffixes, suffix) == 0) fail_as_malformed();
    if (error != std::errc()) fail("does not fit in 64 bits");
    if (!is_hex && digits[0] == '0' && value >= 8) fail("would be octal in C; leave out the leading 0");

    const bool is_unsigned = suffix.find('u') != std::string_view::npos;
    const bool is_long = suffix.find('l') != std::string_view::npos;
    for (const Type type : {Type::i32, Type::u32, Type::i64, Type::u64}) {
      const bool sign_suits = ir::is_signed(type) ? !is_unsigned : is_unsigned || is_hex;
      if (sign_suits && (!is_long || ir::size_of(type) == 8) && value <= ir::highest(type)) return {type, value};
    }
    fail("does not fit in an int64; end it with u");
  }
};

}  // namespace

Number read_literal(const Source& source, const Token& token) {
  const Literal literal{source, token};
  const std::string_view digits = literal.digits;
  if (digits.find_first_of(literal.is_hex ? "p" : ".e") == std::string_view::npos) return literal.read_integer();
  if (digits.ends_with('f')) return literal.read_float<float>(digits.substr(0, digits.size() - 1));
  return literal.read_float<double>(digits);
}

}  // namespace upsweep::expression
