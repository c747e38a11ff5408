#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "ir/program.hpp"

namespace upsweep::gpu {

/// Collects the stores of a struct's members and gaps, which follow one another, so that a scatter writes whole
/// vectors.
class ItemStore {
 public:
  /// The slot must have pieces. It gives no text until the item is whole.
  std::string add(const ir::Slot& slot, const ir::Node& store, std::string_view in_range, std::string_view address);

 private:
  std::string puts_;
  std::size_t bytes_ = 0;
};

}  // namespace upsweep::gpu
