// How the generated text names a stream's items: in memory, and in the words of a group.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "ir/program.hpp"

namespace upsweep::gpu {

class Stream {
 public:
  Stream(const ir::Program& program, std::size_t slot, std::size_t group);

  [[nodiscard]] std::size_t slot() const { return slot_; }

  /// Of Inputs or Outputs.
  [[nodiscard]] std::string members() const;
  /// Statements that move the group at `first` from memory to `in`, and from `out` to memory.
  [[nodiscard]] std::string fetch() const;
  [[nodiscard]] std::string flush() const;

  /// A load's value, and a store, for item `k` of a group or for the item at `index`.
  [[nodiscard]] std::string from_group(const ir::Node& load) const;
  [[nodiscard]] std::string from_memory(const ir::Node& load) const;
  [[nodiscard]] std::string to_group(std::string_view value) const;
  [[nodiscard]] std::string to_memory(std::string_view value) const;

 private:
  [[nodiscard]] std::string_view type() const { return ir::name_of(facts_.type); }
  [[nodiscard]] std::size_t size() const { return ir::size_of(facts_.type); }
  [[nodiscard]] std::string address(std::string_view first, std::size_t count) const;
  [[nodiscard]] std::string item(std::string_view index, int shift = 0) const;
  [[nodiscard]] std::string place(std::string_view k) const;
  [[nodiscard]] std::string put(std::string_view words, std::string_view value) const;

  std::size_t slot_;
  ir::Slot facts_;
  std::size_t group_;
  /// Whether a group comes with the item before it, and with the item after it.
  bool has_before_ = false;
  bool has_after_ = false;
};

}  // namespace upsweep::gpu
