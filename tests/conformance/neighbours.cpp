// A segment gives the bits that it would give alone. Here the library is its own judge: one sequence is scanned and
// reduced as a whole array, and then in batches of others, in every form.

#include <cstddef>
#include <vector>

#include "support/bins.hpp"

namespace conformance {
namespace {

/// One sequence, as the second of three segments.
struct Batch {
  Batch(const std::vector<float>& sequence, std::size_t before, std::size_t after)
      : segments(Segments::by_offsets({before, sequence.size(), after})),
        items(random_items<float>(segments.size(), before)),
        owners(segments.owners()) {
    put(sequence);
  }

  /// Spreads the segments through one another.
  void interleave(const std::vector<float>& sequence) {
    owners = shuffled(owners);
    put(sequence);
  }

  void put(const std::vector<float>& sequence) {
    for (std::size_t i = 0, next = 0; i < items.size(); ++i) {
      if (owners[i] == 1) items[i] = sequence[next++];
    }
  }

  /// The sequence's part of a call's results.
  [[nodiscard]] std::vector<float> pick(Form form, const std::vector<float>& results) const {
    if (form == Form::reduce) return {results[1]};
    std::vector<float> picked;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (owners[i] == 1) picked.push_back(results[i]);
    }
    return picked;
  }

  Segments segments;
  std::vector<float> items;
  std::vector<U32> owners;
};

void check_form(const up::Queue& q, Form form) {
  const auto results = [&](const auto& in, std::size_t count) {
    const auto y = q.allocate<float>(count);
    fold(q, form, in, y, up::plus, 0.3F);
    return q.download(y);
  };
  for (const std::size_t length : Sizes{3, 21, 600, 9001}) {
    const auto sequence = random_items<float>(length, length);
    const auto alone = results(q.upload(sequence), Case{form, length}.outputs());
    for (const std::size_t before : Sizes{1, 6, 511, 4096, 20'003}) {
      SCOPED_TRACE(testing::Message() << length << " items after " << before);
      Batch batch(sequence, before, 1 + before % 1000);
      const auto is_unchanged = [&](const auto& in) {
        return same(batch.pick(form, results(in, batch.segments.outputs(form))), alone);
      };
      const auto offsets = q.upload(batch.segments.offsets());
      ASSERT_TRUE(is_unchanged(up::by_offsets(q.upload(batch.items), offsets)));
      ASSERT_TRUE(is_unchanged(up::by_key(q.upload(batch.items), q.upload(batch.owners))));
      if (form == Form::reduce) {
        const auto y = q.allocate<float>(3);
        up::reduce(q, up::by_ranges(q.upload(batch.items), offsets.slice(0, 3), offsets.slice(1, 3)), y, up::plus,
                   0.3F);
        ASSERT_TRUE(same(batch.pick(form, q.download(y)), alone));
      }
      batch.interleave(sequence);
      ASSERT_TRUE(is_unchanged(up::by_index(q.upload(batch.items), q.upload(batch.owners))));
      ASSERT_TRUE(is_unchanged(up::group_by(q.upload(batch.items), q.upload(batch.owners))));
    }
  }
}

DEVICE_TEST(Neighbours, DoNotChangeAReduce) { check_form(q, Form::reduce); }

DEVICE_TEST(Neighbours, DoNotChangeAnInclusiveScan) { check_form(q, Form::inclusive); }

DEVICE_TEST(Neighbours, DoNotChangeAnExclusiveScan) {
  NEEDS_EVERY_KERNEL(q);
  check_form(q, Form::exclusive);
}

}  // namespace
}  // namespace conformance
