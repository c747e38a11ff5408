// What an expression may look like, and what is said about one that is wrong.

#include <cfenv>
#include <cstdint>
#include <utility>

#include "support.hpp"

namespace bindings {
namespace {

class Syntax : public Fixture {
 protected:
  upsweep_buffer* x = bind<float>("x", {1, 2});
  upsweep_buffer* out = allocate<float>(2);
};

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_F(Syntax, SpacesLineEndsAndLetterCaseDoNotMatter) {
  bind_value(" Gain_2 ", 3);
  for (const char* text : {"gain_2*max(x,1.5e0f)+0xa", " GAIN_2 *\tMax ( X , 1.5E0F )\r\n + 0XA\n"}) {
    EXPECT_EQ(mapped<float>(text, 2), (std::vector<float>{14.5, 16})) << text;
  }
}

TEST_F(Syntax, ArgumentsMayShareAFunctionsName) {
  bind_value("max", 1.5F);
  EXPECT_EQ(mapped<float>("min(x, max) + (int)max + (uint8_t)-1", 2), (std::vector<float>{257, 257.5}));
}

TEST_F(Syntax, LiteralsIgnoreTheCallersRoundingMode) {
  std::fesetround(FE_DOWNWARD);
  const upsweep_status status = map("0.1f", out);
  std::fesetround(FE_TONEAREST);
  check(status);
  EXPECT_EQ(download<float>(out)[0], 0.1F);
}

TEST_F(Syntax, AMistakeHasItsColumnAndCause) {
  bind_value("a", 2);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "column 1: expected a value, but found the end"},
      {"x +  ", "column 4: expected a value, but found the end"},
      {"x + * 2", "column 5: expected a value, but found \"*\""},
      {"2 x", "column 3: expected an operator, but found \"x\""},
      {"x)", "column 2: expected an operator"},
      {"(x + 1", "column 7: expected \")\" to go with \"(\""},
      {"x[0)", "column 4: expected \"]\""},
      {"x ? 1", "column 6: expected \":\""},
      {"a * Zed", "column 5: \"Zed\" is not defined; the call's arguments are a, x"},
      {"x +\r\n  y", "line 2, column 3: \"y\" is not defined"},
      {"1 + system(x)", "column 5: \"system\" is not a function"},
      {"x(1)", "column 1: \"x\" is not a function; index a buffer with [ ]"},
      {"sqrt x", R"(column 6: expected "(" after "sqrt")"},
      {"pow(x)", "column 1: \"pow\" takes 2 operands, not 1"},
      {"a[0]", "column 2: \"a\" is not a buffer"},
      {"x[x]", "column 3: an index must be an integer"},
      {"x % 2", "column 3: \"%\" takes integers, not a float"},
      {"x ^ 2", "column 3: \"^\" takes integers, not a float; for a power"},
      {"x ** 2", "column 3: \"**\" is not an operator; write pow"},
      {"x /= 2", "column 3: \"/=\" is not an operator; write !="},
      {"a .AND. a", "column 3: \".and.\" is not an operator; write &&"},
      {"--x", "column 1: \"--\" is not an operator"},
      {"x = 2", "column 3: \"=\" is not an operator"},
      {"left", "column 1: only op can use \"left\""},
      {"x; }", "column 2: \";\" has no meaning"},
      {"x \xE2\x88\x92 1", "column 3: the byte 0xE2 is not printable ASCII"},
      {"x * 1,5", "column 6: expected an operator, but found \",\""},
      {"x * 1.0d0", "column 5: \"1.0d0\" is not a number"},
      {"2x", "column 1: \"2x\" is not a number"},
      {"1e", "column 1: \"1e\" is not a number"},
      {"0x", "column 1: \"0x\" is not a number"},
      {"0x1p", "column 1: \"0x1p\" is not a number"},
      {"0xinfp", "column 1: \"0xinfp\" is not a number"},
      {"010", "column 1: \"010\" would be octal"},
      {"1e39f", "column 1: \"1e39f\" is out of a float's range"},
      {"9223372036854775808", "column 1: \"9223372036854775808\" does not fit in an int64"},
      {"18446744073709551616u", "column 1: \"18446744073709551616u\" does not fit in 64 bits"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_TRUE(refused(map(text, out), "upsweep_map: expression, " + message)) << text;
  }
}

TEST_F(Syntax, AMistakeNamesTheTextThatHoldsIt) {
  const auto scan = [&](const char* op, const char* init) { return fold(upsweep_inclusive_scan, "x", out, op, init); };
  EXPECT_TRUE(refused(scan("a + b", ""), "op, column 1: \"a\" is not defined"));
  EXPECT_TRUE(refused(scan("sum", ""), "or name a built-in one, such as plus or max"));
  EXPECT_TRUE(refused(scan("left + x", ""), "op, column 8: \"x\" is a buffer"));
  EXPECT_TRUE(refused(scan(" bit_or", ""), "op, column 2: \"bit_or\" takes integers"));
  EXPECT_TRUE(refused(scan("", "1 + i"), "init, column 5: init has no position"));
  EXPECT_TRUE(refused(scan("", "x[2]"), "init, column 3: an index in init"));
}

TEST_F(Syntax, BadArgumentsAreRefused) {
  const float one = 1;
  const std::string longest(UPSWEEP_MAX_NAME_LENGTH, 'n');
  const std::string too_long = longest + "n";
  const auto map_with = [&](const upsweep_argument& argument) {
    arguments.resize(1);
    arguments.push_back(argument);
    return map("x", out);
  };
  check(map_with({longest.c_str(), x, 0, nullptr}));
  EXPECT_TRUE(refused(map_with({too_long.c_str(), x, 0, nullptr}), "longer than 63"));
  EXPECT_TRUE(refused(map_with({nullptr, x, 0, nullptr}), "the name of arguments[1] is null"));
  EXPECT_TRUE(refused(map_with({"X", x, 0, nullptr}), "\"X\" is given twice"));
  for (const char* name : {"", "2a", "a b", "a;"}) EXPECT_TRUE(refused(map_with({name, x, 0, nullptr}), "not a name"));
  for (const char* name : {"I", "left", "nan", "float"}) {
    EXPECT_TRUE(refused(map_with({name, x, 0, nullptr}), "already has a meaning"));
  }
  EXPECT_TRUE(refused(map_with({"a", nullptr, UPSWEEP_FLOAT, nullptr}), "\"a\" has a null buffer and no value"));
  EXPECT_TRUE(refused(map_with({"a", x, UPSWEEP_FLOAT, &one}), "\"a\" has both"));
  EXPECT_TRUE(refused(map_with({"a", nullptr, 0, &one}), "0 is not an upsweep_type"));
  EXPECT_TRUE(refused(upsweep_map(q, "x", out, arguments.data(), SIZE_MAX), "argument_count"));
}

TEST_F(Syntax, LengthIsLimited) {
  std::string text = "x" + repeated("+1", 2047) + " ";
  ASSERT_EQ(text.size(), UPSWEEP_MAX_EXPRESSION_LENGTH);
  EXPECT_EQ(mapped<float>(text, 2), (std::vector<float>{2048, 2049}));
  EXPECT_TRUE(refused(map(text + " ", out), "expression is longer than 4096", UPSWEEP_UNSUPPORTED));
  text = repeated(" ", 5000) + "max";
  EXPECT_TRUE(refused(fold(upsweep_inclusive_scan, "x", out, text.c_str()), "op is longer", UPSWEEP_UNSUPPORTED));
}

TEST_F(Syntax, EveryKindOfNestingIsLimited) {
  bind<int>("k", {0, 1});
  const std::vector<std::pair<std::string, std::string>> nests{
      {"(", ")"}, {"abs(", ")"}, {"max(0,", ")"}, {"k[", "]"}, {"- ", ""}, {"(int)", ""}, {"0?0:", ""}, {"1?", ":0"}};
  for (const auto& nest : nests) {
    const auto text = [&](int depth) { return repeated(nest.first, depth) + "k" + repeated(nest.second, depth); };
    EXPECT_EQ(mapped<float>(text(UPSWEEP_MAX_EXPRESSION_DEPTH), 2), (std::vector<float>{0, 1})) << nest.first;
    EXPECT_TRUE(refused(map(text(UPSWEEP_MAX_EXPRESSION_DEPTH + 1), out), "more than 64 deep", UPSWEEP_UNSUPPORTED));
  }
}

}  // namespace
}  // namespace bindings
