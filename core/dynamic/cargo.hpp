// How the calls on Lambdas hand their items and rows to calls.hpp.
#pragma once

#include <cstddef>
#include <optional>

#include "dynamic/calls.hpp"
#include "dynamic/lambda.hpp"

namespace upsweep::dynamic {

/// Items that a call moves to `out`, or drops if that is null. Those that are just an array's keep their bits, which
/// a 16-bit NaN might not on its way through a float. It points to what it is given, and what it returns to it.
class Cargo {
 public:
  Cargo(const Lambda& items, std::size_t count, const Array* out)
      : items_(items),
        count_(count),
        out_(out),
        source_(items.formula.lone_array(items.result)),
        type_(source_ != nullptr ? source_->type : &item_type_of(items.result.type)) {}

  [[nodiscard]] const ItemType* type() const { return type_; }

  void load() const { detail::record_result(source_ != nullptr ? source_->record_read() : items_.record(count_)); }

  void store() const {
    const Ref item = detail::record_parameter();
    if (out_ != nullptr) out_->record_write(out_->type == type_ ? item : out_->type->pack(type_->unpack(item)));
  }

  // For a call that moves nothing else.
  [[nodiscard]] Items input() const {
    return {count_, [this] { load(); }};
  }
  [[nodiscard]] Items output() const {
    return {out_ != nullptr ? out_->view.count : detail::kAnySize, [this] { store(); }};
  }
  [[nodiscard]] Order order(bool is_descending = false) const { return {{&type_, 1}, 1, is_descending}; }

 private:
  const Lambda& items_;
  std::size_t count_;
  const Array* out_;
  const Array* source_;
  const ItemType* type_;
};

/// Rows of some length, or with none the whole input.
class Rows {
 public:
  explicit Rows(std::optional<std::size_t> length) {
    if (length) cut_ = {Cut::Form::rows, *length, {}};
  }

  [[nodiscard]] const Cut* cut() const { return cut_ ? &*cut_ : nullptr; }

 private:
  std::optional<Cut> cut_;
};

}  // namespace upsweep::dynamic
