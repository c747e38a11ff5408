#include "bins.hpp"

#include <string>

namespace conformance {
namespace {

/// `cut(x)` gives what to fold.
template <class Cut>
testing::AssertionResult mixes(const up::Queue& q, const std::vector<U32>& indices, std::size_t bins, std::size_t width,
                               Mixing call, const Cut& cut) {
  const auto items = random_items<U32>(indices.size() * width, bins);
  const auto x = Guarded<U32>::copy_of(q, items);
  const Guarded<U32> y(q, call.form == Form::reduce ? bins * width : items.size());
  const auto check = [&](auto... init) {
    fold(q, call.form, up::by_index(cut(x.buffer()), q.upload(indices)), y.buffer(), kMix, init...);
    return y.holds(for_each_column(items, width, [&](const std::vector<U32>& line) {
      return expected_by_index(call.form, line, indices, bins, kMix, init...);
    }));
  };
  auto result = call.has_init ? check(7U) : check();
  if (!result) result << Case{call.form, items.size()}.describe() << ", in " << bins << " bins of " << width;
  return result;
}

}  // namespace

std::vector<U32> scattered(const Sizes& counts) { return shuffled(Segments::by_offsets(counts).owners()); }

std::vector<U32> random_indices(std::size_t count, std::size_t bins) {
  const auto bits = random_items<U64>(count, bins);
  return tabulate(count,
                  [&](std::size_t i) { return static_cast<U32>(bits[i] % 3 == 0 ? bins - 1 : bits[i] / 3 % bins); });
}

Sizes table_sizes() { return {5, 3001, 50'003, 500'003}; }

testing::AssertionResult bins_follow_the_tree(const up::Queue& q, const std::vector<U32>& indices, std::size_t bins,
                                              Mixing call) {
  return mixes(q, indices, bins, 1, call, up::identity);
}

testing::AssertionResult bins_of_rows_follow_the_tree(const up::Queue& q, const std::vector<U32>& indices,
                                                      std::size_t bins, std::size_t width, Mixing call) {
  return mixes(q, indices, bins, width, call, [&](const auto& x) { return up::rows(x, width); });
}

testing::AssertionResult is_counted(const up::Queue& q, const std::vector<U32>& indices, std::size_t bins) {
  const Guarded<U32> counts(q, bins);
  up::histogram(q, q.upload(indices), counts.buffer());
  auto result = counts.holds(converted<U32>(reference::histogram(indices, bins)));
  if (!result) result << ", for " << indices.size() << " indices";
  return result;
}

}  // namespace conformance
