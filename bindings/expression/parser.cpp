#include "expression/parser.hpp"

#include <upsweep/upsweep.h>

#include <array>
#include <utility>
#include <vector>

#include "dynamic/functions.hpp"
#include "expression/lexer.hpp"
#include "expression/literal.hpp"

namespace upsweep::expression {
namespace {

using detail::Stage;

Source checked_source(std::string_view role, std::string_view text) {
  if (text.size() <= UPSWEEP_MAX_EXPRESSION_LENGTH) return {role, text};
  throw Error(Errc::unsupported, fmt::format("{} is longer than {} characters, which is the limit; split the work over "
                                             "several calls",
                                             role, int{UPSWEEP_MAX_EXPRESSION_LENGTH}));
}

class Parser {
 public:
  Parser(Stage stage, std::string_view role, std::string_view text, const Names& names)
      : stage_(stage), source_(checked_source(role, text)), names_(names), next_(token_at(source_, 0)) {}

  Lambda whole() {
    parsed_.result = conditional();
    if (next_.kind != Token::Kind::end) fail(next_, fmt::format("expected an operator, but found {}", next_.quoted()));
    return std::move(parsed_);
  }

  Lambda whole_operator(Type type, bool is_scan) {
    sides_ = {formula_.parameter(type, detail::Sketch::left), formula_.parameter(type, detail::Sketch::right)};
    const Function* built_in = find_built_in_operator(next_.text);
    if (!built_in || token_after(source_, next_).kind != Token::Kind::end) return whole();
    parsed_.is_exact_sum = built_in->name == kExactSum;
    if (parsed_.is_exact_sum && is_scan) fail(next_, fmt::format("only a reduce takes {}; scan with plus", kExactSum));
    parsed_.result = apply(*built_in, next_, sides_);
    return std::move(parsed_);
  }

 private:
  [[noreturn]] void fail(const Token& token, std::string_view cause) const { source_.fail(token.offset, cause); }

  Token take() { return std::exchange(next_, token_after(source_, next_)); }

  void expect(std::string_view symbol, const Token& opener) {
    if (next_.text != symbol) {
      fail(next_, fmt::format("expected \"{}\" to go with {}, but found {}", symbol, opener.quoted(), next_.quoted()));
    }
    take();
  }

  /// Every recursion but that of `infix`, which precedence bounds, goes through here.
  Term nested(const Token& opener, Term (Parser::*rule)()) {
    if (++depth_ > UPSWEEP_MAX_EXPRESSION_DEPTH) {
      source_.fail(
          opener.offset,
          fmt::format("this is nested more than {} deep, which is the limit; split the work over several calls",
                      int{UPSWEEP_MAX_EXPRESSION_DEPTH}),
          Errc::unsupported);
    }
    const Term term = (this->*rule)();
    --depth_;
    return term;
  }

  Term enclosed(const Token& opener, std::string_view closer) {
    const Term term = nested(opener, &Parser::conditional);
    expect(closer, opener);
    return term;
  }

  Term apply(const Function& function, const Token& token, std::span<const Term> operands) {
    for (const Term& operand : operands) {
      if (!function.needs_integers || !ir::is_float(operand.type)) continue;
      fail(token, fmt::format("{} takes integers, not a {}; {}", token.quoted(), item_type_of(operand.type).name,
                              token.text == "^" ? "for a power, write pow(a, b)" : "convert it, as in int32(x)"));
    }
    return function.apply(formula_, operands);
  }

  Term conditional() {
    const Term condition = infix(1);
    if (next_.text != "?") return condition;
    const Token mark = take();
    const Term then = enclosed(mark, ":");
    const Term otherwise = nested(mark, &Parser::conditional);
    return formula_.select(condition, then, otherwise);
  }

  Term infix(int lowest_precedence) {
    Term left = prefixed();
    while (const Function* function = find_infix(next_.text)) {
      if (function->precedence < lowest_precedence) break;
      const Token token = take();
      const Term right = infix(function->precedence + 1);
      left = apply(*function, token, std::array{left, right});
    }
    return left;
  }

  Term prefixed() {
    if (next_.kind == Token::Kind::number) {
      const Number number = read_literal(source_, next_);
      take();
      return Term::of(number);
    }
    if (next_.kind == Token::Kind::word) {
      const Token word = take();
      return next_.text == "(" ? call(word) : name(word);
    }
    if (next_.text == "(") return cast_or_group(take());
    const Function* function = find_prefix(next_.text);
    if (!function) fail(next_, fmt::format("expected a value, but found {}", next_.quoted()));
    const Token token = take();
    return apply(*function, token, std::array{nested(token, &Parser::prefixed)});
  }

  Term cast_or_group(const Token& opener) {
    const ItemType* type = find_item_type(next_.text);
    if (!type || token_after(source_, next_).text == "(") return enclosed(opener, ")");
    take();
    expect(")", opener);
    return formula_.convert(nested(opener, &Parser::prefixed), *type);
  }

  Term call(const Token& word) {
    if (const ItemType* type = find_item_type(word.text)) return formula_.convert(enclosed(take(), ")"), *type);
    const Function* function = find_function(word.text);
    if (!function) {
      const Meaning* meaning = names_.find(word.text);
      const bool is_buffer = meaning && std::holds_alternative<Array>(*meaning);
      fail(word, fmt::format("{} is not a function{}", word.quoted(),
                             is_buffer ? "; index a buffer with [ ], counting from 0" : ""));
    }
    const Token opener = take();
    std::vector<Term> operands{nested(opener, &Parser::conditional)};
    while (next_.text == ",") operands.push_back(nested(take(), &Parser::conditional));
    expect(")", opener);
    if (operands.size() != function->operands) {
      fail(word, fmt::format("{} takes {} operand{}, not {}", word.quoted(), function->operands,
                             function->operands == 1 ? "" : "s", operands.size()));
    }
    return apply(*function, word, operands);
  }

  Term name(const Token& word) {
    const Meaning* meaning = names_.find(word.text);
    const Array* array = std::get_if<Array>(meaning);
    if (array) return next_.text == "[" ? indexed(word, *array) : streamed(word, *array);
    const Term term = meaning ? Term::of(std::get<Number>(*meaning)) : built_in(word);
    if (next_.text == "[") fail(next_, fmt::format("{} is not a buffer, so it takes no index", word.quoted()));
    return term;
  }

  Term built_in(const Token& word) {
    if (const auto constant = find_constant(word.text)) return Term::of(*constant);
    if (word.text == "i") {
      if (stage_ != Stage::load) fail(word, fmt::format("{} has no position, so it cannot use \"i\"", source_.role));
      return formula_.index();
    }
    if (word.text == "left" || word.text == "right") {
      if (stage_ != Stage::combine) fail(word, fmt::format("only op can use {}", word.quoted()));
      return sides_[word.text == "left" ? 0 : 1];
    }
    if (find_function(word.text) || find_item_type(word.text)) {
      fail(next_, fmt::format("expected \"(\" after {}, but found {}", word.quoted(), next_.quoted()));
    }
    fail(word, fmt::format("{} is not defined; {}{}", word.quoted(), names_.listing(),
                           stage_ == Stage::combine
                               ? "; write the operator with left and right, or name a built-in one, such as plus or max"
                               : ""));
  }

  Term streamed(const Token& word, const Array& array) {
    if (stage_ != Stage::load) {
      fail(word, fmt::format("{} is a buffer, and {} can use only single items of it, as in {}[0]", word.quoted(),
                             source_.role, word.typed));
    }
    if (parsed_.size && *parsed_.size != array.view.count) {
      fail(word,
           fmt::format("the sizes differ: {} has {} items, and the buffers before it have {}; slice them to one size",
                       word.quoted(), array.view.count, *parsed_.size));
    }
    parsed_.size = array.view.count;
    return formula_.stream(array);
  }

  Term indexed(const Token& word, const Array& array) {
    const Token opener = take();
    const Token first = next_;
    const Term index = enclosed(opener, "]");
    if (ir::is_float(index.type)) fail(first, "an index must be an integer; convert it, as in int64(x)");
    if (index.is_known) {
      const std::uint64_t position = detail::compute_cast(index.number(), Type::u64);
      if (position < array.view.count) return formula_.scalar(array, position);
    }
    if (stage_ == Stage::init) {
      fail(first, fmt::format("an index in init must be a host number from 0 to below the size of {}, which is {}",
                              word.quoted(), array.view.count));
    }
    return formula_.gather(array, index);
  }

  Stage stage_;
  Source source_;
  const Names& names_;
  Token next_;
  int depth_ = 0;
  std::array<Term, 2> sides_{};
  Lambda parsed_;
  Formula& formula_ = parsed_.formula;
};

}  // namespace

Lambda parse_items(std::string_view role, std::string_view text, const Names& names) {
  return Parser(Stage::load, role, text, names).whole();
}

Lambda parse_init(std::string_view text, const Names& names) {
  return Parser(Stage::init, "init", text, names).whole();
}

Lambda parse_operator(std::string_view text, const Names& names, Type type, bool is_scan) {
  return Parser(Stage::combine, "op", text, names).whole_operator(type, is_scan);
}

}  // namespace upsweep::expression
