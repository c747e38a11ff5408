// A reduce into bins that needs no sort: a histogram kernel combines the items in a table, and a map reads that out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compose/fold.hpp"

namespace upsweep::detail {

/// Where each item goes.
struct Binning {
  std::size_t bins;
  InlineFunction<Ref(Trace&)> bin;           ///< Records that of the item at hand, as a u32 or u64.
  InlineFunction<void(Trace&)> report = {};  ///< Records ir::Program::tally.
  bool takes_count = false;                  ///< As in Step.
};

class Table {
 public:
  /// The fields must outlive it. With `add`, floats are summed exactly.
  Table(const Steps& steps, std::span<const Type> fields, Op op, std::size_t most_in_bin);
  /// For a plain sum of floats of one type, with no init, on a device that `sums_by_trees`.
  static Table of_trees(const Steps& steps, std::span<const Type> fields);

  /// For so many bins. It is SIZE_MAX where no table can serve.
  [[nodiscard]] std::size_t bytes(std::size_t bins) const;

  void add_steps(Steps& steps, std::size_t items, const Binning& binning, const Fold& fold) const;

 private:
  Table(std::span<const Type> fields, Type cell) : fields_(fields), op_(Op::add), most_in_bin_(0), cell_(cell) {}

  [[nodiscard]] bool has_limbs(Type field) const { return is_float(field) && op_ == Op::add && !is_float(cell_); }
  void lay_out_planes(const Steps& steps);
  Refs terms(Trace& trace, Ref field) const;

  std::span<const Type> fields_;
  Op op_;
  std::size_t most_in_bin_;
  Type cell_ = Type::u32;
  std::vector<std::uint32_t> first_planes_;  // of each field, and then their number; empty if it cannot serve
};

}  // namespace upsweep::detail
