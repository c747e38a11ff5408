#include "gpu/item_store.hpp"

#include <fmt/core.h>

#include <utility>

#include "codegen/printer.hpp"
#include "gpu/words.hpp"

namespace upsweep::gpu {

std::string ItemStore::add(const ir::Slot& slot, const ir::Node& store, std::string_view in_range,
                           std::string_view address) {
  const std::string value = codegen::variable(store.operands[ir::kValueOperand]);
  puts_ += fmt::format("    {}\n", put_number("words", store.offset, store.type, value));
  bytes_ += ir::size_of(store.type);
  if (bytes_ < slot.item_bytes) return "";
  bytes_ = 0;
  return fmt::format("if ({}) {{\n    u32 words[{}] = {{0}};\n{}    write_run({}, words, {});\n  }}", in_range,
                     slot.item_bytes / 4, std::exchange(puts_, ""), address, slot.item_bytes);
}

}  // namespace upsweep::gpu
