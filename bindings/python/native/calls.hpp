// The library's calls, on Values. Each returns its results as arrays of the inputs' library. `over` has values that
// only count towards the shape and the device. Axes are distinct, in range and ascending; none given means all.
#pragma once

#include <optional>
#include <string>

#include "launch.hpp"

namespace upsweep::python {

using detail::Primitive;

Axes axes_or_all(const std::optional<Axes>& axes, const Shape& shape);
/// As memory holds them.
List<const dynamic::ItemType*> fields_of(const Values& values);

nb::list map(const Values& values, const Values& over, const Outs& outs, DeviceName device);

/// A reduce or scan. `items` and `op` have a value for each field of the accumulator, and so has `init` unless it is
/// empty.
struct Plan {
  Primitive primitive;
  Values items = {};
  Values op = {};      ///< Its parameters are the fields of the left operand, and then those of the right.
  Values finish = {};  ///< The results, whose parameters are the fields. In a scan of lines they may read arrays.
  Values init = {};
  Values over = {};
  bool is_exact = false;
  bool reverse = false;
  std::optional<std::string> device = {};

  // The segments are by offsets, or else by bins, or else lines.
  std::optional<Value> offsets = {};
  std::optional<Value> bins = {};  ///< Its shape starts that of the items.
  std::int64_t size = 0;           ///< How many bins a reduce has.
  std::optional<Axes> axes = {};
  bool keepdims = false;

  [[nodiscard]] bool is_tracked() const {
    return any_tracked(items) || any_tracked(op) || any_tracked(init) || any_tracked(finish);
  }
};

nb::list fold(const Plan& plan, const Outs& outs);

/// Gives the keys and then the results, each with room for every item, and how many there are. With `are_sorted` the
/// groups are the runs of equal keys, so that each NaN is one.
std::pair<nb::list, std::size_t> reduce_groups(const Plan& plan, const Values& keys, bool are_sorted);

nb::list find_extreme(Primitive primitive, const Value& value, const std::optional<Axes>& axes, bool keeps_axes,
                      DeviceName device);

/// Orders by the first value. `length` is how many items of each line are written, and `dtypes` are the results'.
nb::list sort(Primitive primitive, const Values& values, const std::optional<Axes>& axes, bool is_descending,
              std::optional<std::int64_t> length, const List<DType>& dtypes, DeviceName device);

nb::list histogram(const Value& bins, std::int64_t size, const Outs& outs, DeviceName device);

/// `count` is how many flags hold.
nb::list copy_if(const Values& values, const Value& flags, std::int64_t count, DeviceName device);

}  // namespace upsweep::python
