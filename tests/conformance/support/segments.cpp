#include "segments.hpp"

#include <array>
#include <numeric>

namespace conformance {

Segments::Segments(Kind kind, Sizes extents, std::size_t axis)
    : kind_(kind), extents_(std::move(extents)), axis_(axis) {
  for (std::size_t i = 0; i < extents_.size(); ++i) {
    if (i != axis) count_ *= extents_[i];
    if (i > axis) stride_ *= extents_[i];
  }
  size_ = count_ * extents_[axis];
}

Segments::Segments(Kind kind, const Sizes& lengths)
    : kind_(kind), offsets_(lengths.size() + 1), count_(lengths.size()) {
  std::partial_sum(lengths.begin(), lengths.end(), offsets_.begin() + 1);
  size_ = offsets_.back();
}

Segments Segments::rows(std::size_t height, std::size_t length) { return {Kind::rows, {height, length}, 1}; }
Segments Segments::columns(std::size_t height, std::size_t width) { return {Kind::columns, {height, width}, 0}; }
Segments Segments::along(const Sizes& extents, std::size_t axis) { return {Kind::along, extents, axis}; }
Segments Segments::by_offsets(const Sizes& lengths) { return {Kind::offsets, lengths}; }
Segments Segments::by_key(const Sizes& lengths) { return {Kind::keys, lengths}; }

std::size_t Segments::length(std::size_t segment) const {
  return is_ragged() ? offsets_[segment + 1] - offsets_[segment] : extents_[axis_];
}

std::size_t Segments::place(std::size_t segment, std::size_t i) const {
  if (is_ragged()) return offsets_[segment] + i;
  return (segment / stride_ * extents_[axis_] + i) * stride_ + segment % stride_;
}

Segments Segments::shortened(std::size_t length) const {
  Sizes extents = extents_;
  extents[axis_] = length;
  return {kind_, extents, axis_};
}

bool Segments::needs_init(Form form) const {
  if (form != Form::reduce) return form == Form::exclusive;
  return is_ragged() ? kind_ == Kind::offsets : extents_[axis_] == 0;
}

std::string Segments::describe() const {
  if (!is_ragged()) return ", along axis " + std::to_string(axis_) + " of " + testing::PrintToString(extents_);
  return (kind_ == Kind::keys ? ", by key, in runs from " : ", by offsets ") + testing::PrintToString(offsets_);
}

std::string Segments::describe(Form form) const { return Case{form, size_}.describe() + describe(); }

std::vector<U32> Segments::offsets() const { return converted<U32>(offsets_); }

std::vector<U32> Segments::owners() const {
  std::vector<U32> owners(size_);
  for (std::size_t s = 0; s < count_; ++s) {
    for (std::size_t i = 0; i < length(s); ++i) owners[place(s, i)] = static_cast<U32>(s);
  }
  return owners;
}

std::vector<U32> Segments::keys() const {
  std::vector<U32> keys = owners();
  for (U32& key : keys) key %= 3;
  return keys;
}

Sizes skewed_lengths(std::size_t count) {
  const auto bits = random_items<U64>(count, count);
  return tabulate(count, [&](std::size_t i) -> std::size_t { return 20'000 / (1 + bits[i] % 20'000); });
}

Sizes lengths_at_odd_starts() {
  Sizes lengths = {1};
  for (std::size_t power = 2; power <= std::size_t{1} << 16; power *= 2) {
    lengths.insert(lengths.end(), {power - 1, 1, power, power + 1, 3});
  }
  return lengths;
}

bool tries_everything(const up::Queue& q) { return is_full_run() || is_cpu(q); }

testing::AssertionResult follows_the_tree(const up::Queue& q, const Segments& segments, Mixing call) {
  const auto items = random_items<U32>(segments.size(), segments.size());
  const auto x = Guarded<U32>::copy_of(q, items);
  const Guarded<U32> y(q, segments.outputs(call.form));
  const auto check = [&](auto... init) {
    segments.fold(q, call.form, x.buffer(), y.buffer(), kMix, init...);
    return y.holds(segments.expected(call.form, items, kMix, init...));
  };
  auto result = call.has_init ? check(7U) : check();
  if (!result) result << segments.describe(call.form) << (call.has_init ? ", with an init" : "");
  return result;
}

testing::AssertionResult all_follow_the_tree(const up::Queue& q, const std::vector<Segments>& shapes) {
  constexpr std::array<Mixing, 5> kCalls = {{{Form::inclusive, false},
                                             {Form::reduce, true},
                                             {Form::exclusive, true},
                                             {Form::reduce, false},
                                             {Form::inclusive, true}}};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    // All the shapes of ragged segments share their kernels.
    const bool takes_all = tries_everything(q) || !shapes[i].offsets().empty();
    for (std::size_t turn = 0; turn < (takes_all ? kCalls.size() : 1); ++turn) {
      Mixing call = kCalls[(i + turn) % kCalls.size()];
      call.has_init = call.has_init || shapes[i].needs_init(call.form);
      if (auto result = follows_the_tree(q, shapes[i], call); !result) return result;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace conformance
