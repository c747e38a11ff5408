// Seeded random expressions: well-formed ones against plain host arithmetic, and damaged ones against any_text.hpp.

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

#include "any_text.hpp"
#include "support.hpp"

namespace bindings {
namespace {

using Word = std::int64_t;
using Items = std::vector<Word>;

struct Infix {
  const char* symbol;
  int precedence;
  Word (*apply)(Word, Word);
};

// Operands are ints. Each result is worked out in 64 bits, and then wrapped.
constexpr std::array<Infix, 18> kInfixes{{
    {"*", 10, [](Word a, Word b) { return a * b; }},
    {"/", 10, [](Word a, Word b) { return b == 0 ? 0 : a / b; }},
    {"%", 10, [](Word a, Word b) { return b == 0 ? 0 : a % b; }},
    {"+", 9, [](Word a, Word b) { return a + b; }},
    {"-", 9, [](Word a, Word b) { return a - b; }},
    {"<<", 8, [](Word a, Word b) { return a << (b & 31); }},
    {">>", 8, [](Word a, Word b) { return a >> (b & 31); }},
    {"<", 7, [](Word a, Word b) -> Word { return a < b; }},
    {"<=", 7, [](Word a, Word b) -> Word { return a <= b; }},
    {">", 7, [](Word a, Word b) -> Word { return a > b; }},
    {">=", 7, [](Word a, Word b) -> Word { return a >= b; }},
    {"==", 6, [](Word a, Word b) -> Word { return a == b; }},
    {"!=", 6, [](Word a, Word b) -> Word { return a != b; }},
    {"&", 5, [](Word a, Word b) { return a & b; }},
    {"^", 4, [](Word a, Word b) { return a ^ b; }},
    {"|", 3, [](Word a, Word b) { return a | b; }},
    {"&&", 2, [](Word a, Word b) -> Word { return a && b; }},
    {"||", 1, [](Word a, Word b) -> Word { return a || b; }},
}};
constexpr int kTightest = 11;

const std::vector<int> kK = {0, 1, -1, 7, -13, 100000, INT32_MAX, INT32_MIN};
const std::vector<std::uint8_t> kU = {5, 0, 255, 2, 31, 32, 1, 128};

struct Sample {
  std::string text;
  int precedence;
  Items items;
};

/// Writes expressions with only the parentheses that C needs, and works out their values as it goes.
class Writer {
 public:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  Sample expression(int depth) {
    switch (depth == 0 ? below(3) : 3 + below(10)) {
      case 0:
        return {"k", kTightest, {kK.begin(), kK.end()}};
      case 1:
        return {"U", kTightest, {kU.begin(), kU.end()}};
      case 2: {
        const auto number = static_cast<Word>(below(40));
        return {std::to_string(number), kTightest, Items(kK.size(), number)};
      }
      case 3:
        return prefixed(operand(depth, kTightest));
      case 4:
        return conditional(depth);
      case 5: {
        const Sample a = operand(depth, 0);
        const Sample b = operand(depth, 0);
        return {"max(" + a.text + "," + b.text + ")", kTightest,
                each([&](std::size_t i) { return std::max(a.items[i], b.items[i]); })};
      }
      default:
        return infix(kInfixes[below(kInfixes.size())], depth);
    }
  }

 private:
  template <class Value>
  static Items each(Value value) {
    Items items(kK.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<std::int32_t>(value(i));
    return items;
  }

  Sample operand(int depth, int precedence) {
    Sample sample = expression(static_cast<int>(below(static_cast<std::size_t>(depth))));
    if (sample.precedence < precedence) sample.text = "(" + sample.text + ")";
    // Two signs must not touch.
    const bool has_sign = sample.text.find_first_of("+-") == 0;
    sample.text.insert(0, std::array{" ", "\t", "\r\n", "", "", ""}[below(has_sign ? 3 : 6)]);
    return sample;
  }

  Sample prefixed(const Sample& a) {
    const std::size_t pick = below(5);
    const auto value = [&](std::size_t i) {
      const Word x = a.items[i];
      return std::array<Word, 5>{x, -x, ~x, !x, static_cast<std::int8_t>(x)}[pick];
    };
    return {std::array{"+", "-", "~", "!", "(int8)"}[pick] + a.text, kTightest, each(value)};
  }

  Sample infix(const Infix& op, int depth) {
    const Sample a = operand(depth, op.precedence);
    const Sample b = operand(depth, op.precedence + 1);
    return {a.text + op.symbol + b.text, op.precedence,
            each([&](std::size_t i) { return op.apply(a.items[i], b.items[i]); })};
  }

  Sample conditional(int depth) {
    const Sample c = operand(depth, 1);
    const Sample a = operand(depth, 0);
    const Sample b = operand(depth, 0);
    return {c.text + "?" + a.text + ":" + b.text, 0,
            each([&](std::size_t i) { return c.items[i] ? a.items[i] : b.items[i]; })};
  }

  std::mt19937_64 random_{1};
};

using Properties = Fixture;

TEST_F(Properties, RandomExpressionsMeanWhatTheyDoInC) {
  queue = queue_on("cpu");  // any other device would spend a second compiling each
  q = queue.get();
  bind("k", kK);
  bind("u", kU);
  Writer writer;
  for (int trial = 0; trial < 3000; ++trial) {
    const Sample sample = writer.expression(1 + trial % 9);
    ASSERT_EQ(mapped<Word>(sample.text, kK.size()), sample.items) << sample.text;
  }
}

TEST_F(Properties, DamagedExpressionsRunOrAreRefusedWithAPlace) {
  const std::array pieces = {"",     "(",    ")",    "[",    "]",    "?",      ":",           ",", ".",
                             "e",    "0x",   "x",    "h",    "a",    "i",      "-",           "=", "\n",
                             "\xFF", "left", "k[u]", "pow(", "1e99", "(half)", "999999999999"};
  Writer writer;
  int accepted = 0;
  constexpr int kTrials = 10000;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string text = writer.expression(trial % 5).text;
    for (int damage = trial % 3; damage >= 0; --damage) {
      const std::size_t place = writer.below(text.size() + 1);
      const std::size_t length = writer.below(2);
      text.replace(place, length, pieces[writer.below(pieces.size())]);
    }
    const Verdict verdict = try_text(text);
    ASSERT_EQ(verdict.violation, "") << text;
    accepted += verdict.was_accepted;
  }
  EXPECT_GT(accepted, kTrials / 50);
  EXPECT_LT(accepted, kTrials / 2);
}

}  // namespace
}  // namespace bindings
