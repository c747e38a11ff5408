// The calls that take their types at run time, as a binding with no text would use them.

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "dynamic/functions.hpp"
#include "dynamic/primitives.hpp"

namespace upsweep::dynamic {
namespace {

Lambda sum_of(Type type) {
  Lambda sum;
  const std::array sides{sum.formula.parameter(type, detail::Sketch::left),
                         sum.formula.parameter(type, detail::Sketch::right)};
  sum.result = find_built_in_operator("plus")->apply(sum.formula, sides);
  return sum;
}

Lambda items_of(const Array& array) {
  Lambda items{.size = array.view.count};
  items.result = items.formula.stream(array);
  return items;
}

class Dynamic : public testing::Test {
 protected:
  template <class T>
  Array upload(const char* type, const std::vector<T>& items) {
    const Array array = allocate(q, *find_item_type(type), items.size());
    write(q, array, items.data());
    return array;
  }

  template <class T>
  std::vector<T> download(const Array& array) {
    std::vector<T> items(array.view.count);
    read(q, array, items.data());
    return items;
  }

  const Queue q{Device("cpu")};
};

TEST_F(Dynamic, MapsWithTheBitsOfTheTemplates) {
  const Array x = upload<float>("float", {0.5F, -3, 20});
  Lambda items = items_of(x);
  items.result = find_function("exp")->apply(items.formula, std::array{items.result});
  map(q, items, x);
  EXPECT_EQ(download<float>(x), (std::vector{upsweep::exp(0.5F), upsweep::exp(-3.0F), upsweep::exp(20.0F)}));
}

TEST_F(Dynamic, WidensTheAccumulatorToTheOutput) {
  const Array bytes = upload<std::uint8_t>("uint8", {200, 200, 200, 1});
  const Array sums = allocate(q, *find_item_type("uint32"), 4);
  const Lambda items = items_of(bytes);
  fold(q, {detail::Primitive::inclusive_scan, items, sum_of}, sums);
  EXPECT_EQ(download<std::uint32_t>(sums), (std::vector<std::uint32_t>{200, 400, 600, 601}));
  fold(q, {.primitive = detail::Primitive::reduce, .items = items, .op = sum_of, .row_length = 2}, sums.slice(1, 2));
  EXPECT_EQ(download<std::uint32_t>(sums), (std::vector<std::uint32_t>{200, 400, 201, 601}));
}

TEST(MathsFunctions, AllHaveARunTimeForm) {
#define UPSWEEP_EXACT(name, count) EXPECT_EQ(find_function(#name)->operands, std::size_t{count});
#define UPSWEEP_COMPOSED(name, count) UPSWEEP_EXACT(name, count)
#include <upsweep/detail/maths.def>
}

}  // namespace
}  // namespace upsweep::dynamic
