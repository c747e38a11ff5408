#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "ir/program.hpp"

namespace upsweep::gpu {

/// Neighbouring gathers of a struct's members, which one access of up to 16 bytes can serve.
class ItemLoad {
 public:
  /// The one that serves that node, if any does.
  static std::optional<ItemLoad> of(const ir::Program& program, const ir::Function& function, ir::Id id);

  /// The first of those nodes, before which `fetch` goes.
  [[nodiscard]] ir::Id first() const { return first_; }
  [[nodiscard]] std::string fetch(std::string_view in_range, std::string_view address) const;
  [[nodiscard]] std::string member(const ir::Node& load) const;

 private:
  ItemLoad(ir::Id first, std::size_t offset, std::size_t bytes) : first_(first), offset_(offset), bytes_(bytes) {}

  ir::Id first_;
  std::size_t offset_;
  std::size_t bytes_;
};

}  // namespace upsweep::gpu
