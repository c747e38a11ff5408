// Runs one operator through reduce and the scans at many sizes. Appending items changes no earlier prefix, so one
// reference scan of the longest input is the answer for every form and every size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <upsweep/reference.hpp>
#include <vector>

#include "items.hpp"

namespace conformance {

namespace reference = upsweep::reference;

enum class Form : std::uint8_t { inclusive, exclusive, exclusive_and_total, reduce };

/// One call: a form, and how many items it takes.
struct Case {
  Form form;
  std::size_t count;

  [[nodiscard]] std::size_t outputs() const;
  /// The number of items that the first output combines.
  [[nodiscard]] std::size_t first_prefix() const;
  [[nodiscard]] std::string describe() const;
};

using Forms = std::vector<Form>;
using Sizes = std::vector<std::size_t>;
using Cases = std::vector<Case>;

Forms all_forms();

/// The two forms that show an identity or init. They take fewer kernels than all four.
Forms two_forms();

/// From 0 to `limit`: each power of two and its neighbours, with an odd size between. The default crosses every
/// vector, lane, warp, tile and CPU chunk, and 32 tiles of up to 16K items.
Sizes boundary_sizes(std::size_t limit = 540'679);

/// A few of those, for tests whose subject is not the size.
Sizes some_sizes();

Cases cases(const Forms& forms, const Sizes& sizes);
std::size_t longest(const Cases& cases);

template <class In, class Out, class Op, class... Init>
void fold(const up::Queue& q, Form form, const In& in, const Out& out, Op op, const Init&... init) {
  if (form == Form::reduce) {
    up::reduce(q, in, out, op, init...);
  } else if (form == Form::inclusive) {
    up::inclusive_scan(q, in, out, op, init...);
  } else {
    up::exclusive_scan(q, in, out, op, init...);
  }
}

/// Every prefix from that of no items on, given that one and an inclusive scan.
template <class T>
std::vector<T> prefixes(const std::type_identity_t<T>& of_nothing, std::vector<T> inclusive) {
  inclusive.insert(inclusive.begin(), of_nothing);
  return inclusive;
}

template <class T>
using Run = std::function<void(Case, const up::Buffer<T>& out)>;

/// Calls `run` for each case with a new guarded output, and compares that with `want`, a result of `prefixes`.
/// It stops at the first failure.
template <class T>
testing::AssertionResult folds_to(const up::Queue& q, const Cases& cases, const std::vector<T>& want,
                                  const std::type_identity_t<Run<T>>& run, std::size_t shift = 0);

/// The same for the plain case: one buffer in, one out.
template <class T, class A, class Op, class... Init>
testing::AssertionResult buffer_folds_to(const up::Queue& q, const Cases& cases, const std::vector<T>& items,
                                         const std::vector<A>& want, Op op, const Init&... init) {
  const up::Buffer<T> in = q.upload(items);
  return folds_to(q, cases, want,
                  [&](Case c, const up::Buffer<A>& out) { fold(q, c.form, in.slice(0, c.count), out, op, init...); });
}

/// An operator on U32 that neither commutes nor associates, so that any other order of evaluation shows. It needs no
/// float, and so judges inexact devices too.
inline constexpr auto kMix = [](auto a, auto b) { return (a ^ (a >> 15)) * 0x2C1B3C6DU + b; };

/// Composes the maps x -> a x + b and x -> c x + d.
inline constexpr auto kAffine = [](auto first, auto second) {
  auto [a, b] = first;
  auto [c, d] = second;
  return std::tuple(a * c, b * c + d);
};

/// Checks a map, a reduce and both scans of `count` random integers, in the same four kernels at each call.
testing::AssertionResult does_ordinary_work(const up::Queue& q, std::size_t count = 1000, U64 seed = 1);

}  // namespace conformance
