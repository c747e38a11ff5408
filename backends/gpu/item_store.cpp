#include "gpu/item_store.hpp"

#include <fmt/core.h>

#include <utility>

#include "codegen/printer.hpp"

namespace upsweep::gpu {

std::string ItemStore::add(const ir::Slot& slot, const ir::Node& store, std::string_view in_range,
                           std::string_view address) {
  puts_ += fmt::format("    put_bits(words, {}, {}, to_bits_{}({}));\n", store.offset, ir::size_of(store.type),
                       ir::name_of(store.type), codegen::variable(store.operands[ir::kValueOperand]));
  bytes_ += ir::size_of(store.type);
  if (bytes_ < slot.item_bytes) return "";
  bytes_ = 0;
  return fmt::format("if ({}) {{\n    u32 words[{}] = {{0}};\n{}    write_run({}, words, {});\n  }}", in_range,
                     slot.item_bytes / 4, std::exchange(puts_, ""), address, slot.item_bytes);
}

}  // namespace upsweep::gpu
