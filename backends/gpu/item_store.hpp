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
  static bool suits(const ir::Slot& slot) { return slot.aligned != ir::Alignment::nothing && slot.item_bytes % 4 == 0; }

  /// Gives no text until the item is whole.
  std::string add(const ir::Slot& slot, const ir::Node& store, std::string_view in_range, std::string_view address);

 private:
  std::string puts_;
  std::size_t bytes_ = 0;
};

}  // namespace upsweep::gpu
