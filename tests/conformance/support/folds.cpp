#include "folds.hpp"

#include <algorithm>
#include <array>

namespace conformance {

std::size_t Case::outputs() const {
  if (form == Form::reduce) return 1;
  return form == Form::exclusive_and_total ? count + 1 : count;
}

std::size_t Case::first_prefix() const {
  if (form == Form::reduce) return count;
  return form == Form::inclusive ? 1 : 0;
}

std::string Case::describe() const {
  constexpr std::array kNames = {"inclusive scan", "exclusive scan", "exclusive scan with total", "reduce"};
  return std::string(", in the ") + kNames[static_cast<std::size_t>(form)] + " of " + std::to_string(count) + " items";
}

Forms all_forms() { return {Form::inclusive, Form::exclusive, Form::exclusive_and_total, Form::reduce}; }

Forms two_forms() { return {Form::exclusive_and_total, Form::reduce}; }

Sizes boundary_sizes(std::size_t limit) {
  Sizes sizes = {0, 1, 2};
  for (std::size_t power = 4; power <= std::size_t{1} << 17; power *= 2) {
    sizes.insert(sizes.end(), {power - 1, power, power + 1, power + power / 2 + power / 8 + 1});
  }
  std::erase_if(sizes, [&](std::size_t size) { return size >= limit; });
  sizes.push_back(limit);
  return sizes;
}

Sizes some_sizes() { return {0, 1, 2, 7, 33, 1000, 4096, 16'385, 65'536, kManyTiles}; }

Cases cases(const Forms& forms, const Sizes& sizes) {
  Cases all;
  for (const std::size_t size : sizes) {
    for (const Form form : forms) all.push_back({form, size});
  }
  return all;
}

std::size_t longest(const Cases& cases) { return std::ranges::max(cases, {}, &Case::count).count; }

template <class T>
testing::AssertionResult folds_to(const up::Queue& q, const Cases& cases, const std::vector<T>& want,
                                  const std::type_identity_t<Run<T>>& run, std::size_t shift) {
  for (const Case c : cases) {
    const Guarded<T> out(q, c.outputs(), shift);
    run(c, out.buffer());
    if (auto result = out.holds_part_of(want, c.first_prefix()); !result) return result << c.describe();
  }
  return testing::AssertionSuccess();
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                                                \
  template testing::AssertionResult folds_to<T>(const up::Queue&, const Cases&, const std::vector<T>&, const Run<T>&, \
                                                std::size_t);
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_ELEMENT(INSTANTIATE)

testing::AssertionResult does_ordinary_work(const up::Queue& q, std::size_t count, U64 seed) {
  const auto items = random_items<U32>(count, seed);
  const auto start = static_cast<U32>(seed);
  const auto x = Guarded<U32>::copy_of(q, items);
  const auto mapped = tabulate(count, [&](std::size_t i) { return items[i] + start; });
  up::map(q, x.buffer() + start, x.buffer());
  if (auto result = x.holds(mapped); !result) return result << ", in a map";
  return folds_to(q, cases({Form::inclusive, Form::exclusive, Form::reduce}, {count}),
                  prefixes(start, reference::inclusive_scan(mapped, kMix, start)),
                  [&](Case c, const up::Buffer<U32>& out) { fold(q, c.form, x.buffer(), out, kMix, start); });
}

}  // namespace conformance
