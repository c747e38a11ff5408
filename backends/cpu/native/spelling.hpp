// How native code reaches the call's arguments and buffers. In the text, `c` is the call, and the item at hand is `i`
// after the tile's `first`.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "codegen/printer.hpp"
#include "cpu/native/loops.hpp"

namespace upsweep::cpu {

/// An argument, a size or a Scalar.
std::string spell_uniform(const ir::Node& node);

/// Item `position` of the slot's array that starts at `origin`, or the node's member of it.
std::string spell_item(const ir::Node& node, const ir::Slot& slot, std::string_view origin, std::string_view position);

/// Locals for each slot's address and size. The compiler would otherwise have to read them again after each store.
std::string declare_buffers(std::span<const ir::Slot> slots);

/// Prints the nodes of one function.
struct Speller {
  /// A line. An access that `is_in_range` needs no check.
  [[nodiscard]] std::string statement(ir::Id id, bool is_in_range = false) const;
  [[nodiscard]] std::string_view type_of(ir::Id id) const { return ir::name_of(function.nodes[id].type); }

  codegen::Printer& printer;
  const ir::Function& function;
  std::span<const ir::Slot> slots;
  std::span<const Loops::Output> outputs;
  /// Within a leg, `base{id}` is the value that an index would have at i = 0, or the address that a store would.
  bool is_within_leg = false;
};

}  // namespace upsweep::cpu
