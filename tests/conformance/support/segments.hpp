// Ways to cut an array into segments, each of which can both call the library and give the reference's answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "folds.hpp"

namespace conformance {

class Segments {
 public:
  static Segments rows(std::size_t height, std::size_t length);
  static Segments columns(std::size_t height, std::size_t width);
  static Segments along(const Sizes& extents, std::size_t axis);
  static Segments by_offsets(const Sizes& lengths);
  /// No length may be 0.
  static Segments by_key(const Sizes& lengths);

  /// The number of items.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The number of segments.
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t length(std::size_t segment) const;
  /// Where a segment's item i lies in the array.
  [[nodiscard]] std::size_t place(std::size_t segment, std::size_t i) const;
  /// The same lines, cut short.
  [[nodiscard]] Segments shortened(std::size_t length) const;
  [[nodiscard]] std::size_t outputs(Form form) const { return form == Form::reduce ? count_ : size_; }
  /// Whether an operator with no identity needs one.
  [[nodiscard]] bool needs_init(Form form) const;
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] std::string describe(Form form) const;

  /// Only ragged segments have offsets. `bounds` gives them as the reference takes them.
  [[nodiscard]] std::vector<U32> offsets() const;
  [[nodiscard]] const Sizes& bounds() const { return offsets_; }
  /// Each item's segment.
  [[nodiscard]] std::vector<U32> owners() const;
  /// Each item's key. Keys come back in later runs.
  [[nodiscard]] std::vector<U32> keys() const;

  /// The input as these rows, columns or lines along an axis.
  template <class In>
  [[nodiscard]] auto lines(const In& in) const {
    if (kind_ == Kind::along) return up::along(in, extents_, axis_);
    return kind_ == Kind::rows ? up::rows(in, extents_[1]) : up::columns(in, extents_[1]);
  }

  template <class In, class Out, class Op, class... Init>
  void fold(const up::Queue& q, Form form, const In& in, const Out& out, Op op, const Init&... init) const {
    const auto run = [&](const auto& cut) { conformance::fold(q, form, cut, out, op, init...); };
    switch (kind_) {
      case Kind::rows:
      case Kind::columns:
      case Kind::along:
        return run(lines(in));
      case Kind::offsets:
        return run(up::by_offsets(in, q.upload(offsets())));
      case Kind::keys:
        return run(up::by_key(in, q.upload(keys())));
    }
  }

  /// What `fold` must give for these items, which are of the accumulator's type.
  template <class A, class Op, class... Init>
  [[nodiscard]] std::vector<A> expected(Form form, const std::vector<A>& items, Op op, const Init&... init) const {
    std::vector<A> results(outputs(form));
    for (std::size_t s = 0; s < count_; ++s) {
      std::vector<A> line = tabulate(length(s), [&](std::size_t i) { return items[place(s, i)]; });
      if (form == Form::reduce) {
        results[s] = reference::reduce(line, op, init...);
        continue;
      }
      line = form == Form::inclusive ? reference::inclusive_scan(line, op, init...)
                                     : reference::exclusive_scan(line, op, init...);
      for (std::size_t i = 0; i < line.size(); ++i) results[place(s, i)] = line[i];
    }
    return results;
  }

 private:
  enum class Kind : std::uint8_t { rows, columns, along, offsets, keys };

  Segments(Kind kind, Sizes extents, std::size_t axis);
  Segments(Kind kind, const Sizes& lengths);

  [[nodiscard]] bool is_ragged() const { return !offsets_.empty(); }

  Kind kind_;
  Sizes extents_;
  std::size_t axis_ = 0;
  std::size_t stride_ = 1;
  Sizes offsets_;
  std::size_t count_ = 1;
  std::size_t size_ = 0;
};

/// Mostly 1 to 4, with a few in the thousands.
Sizes skewed_lengths(std::size_t count);

/// Each power of two up to 2^16 and its neighbours. Short ones between them make each start at an odd place.
Sizes lengths_at_odd_starts();

/// A GPU backend compiles a kernel for each class of shape of each call. So only the CPU backend, or `--full`, gives
/// every shape every call. Otherwise the shapes take the calls in turn.
bool tries_everything(const up::Queue& q);

/// A call with kMix.
struct Mixing {
  Form form;
  bool has_init;
};

/// Checks that call on random items.
testing::AssertionResult follows_the_tree(const up::Queue& q, const Segments& segments, Mixing call);

/// The same for many shapes, in each form, with and without an init. It stops at the first failure.
testing::AssertionResult all_follow_the_tree(const up::Queue& q, const std::vector<Segments>& shapes);

}  // namespace conformance

#define NEEDS_EVERY_KERNEL(q) SKIP_UNLESS(tries_everything(q), "too many kernels to compile without --full")
