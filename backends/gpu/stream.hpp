// How the generated text names a stream's items: in memory, and in the words of a group.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::gpu {

class Stream {
 public:
  Stream(const ir::Program& program, std::size_t slot, std::size_t group);

  [[nodiscard]] std::size_t slot() const { return slot_; }
  [[nodiscard]] const ir::Slot& facts() const { return facts_; }

  /// `move(number, member)` for each word of a group.
  [[nodiscard]] std::string each_word(std::size_t& number) const;
  /// Of Inputs or Outputs.
  [[nodiscard]] std::string members() const;
  /// Statements that move the group at `first` from memory to `in`, and from `out` to memory.
  [[nodiscard]] std::string fetch() const;
  [[nodiscard]] std::string flush() const;
  /// A statement that has the cache fetch `count` items from `first`.
  [[nodiscard]] std::string expect() const;

  /// A load's value, and a store, for item `k` of a group or for the item at `index`.
  [[nodiscard]] std::string from_group(const ir::Node& load) const;
  [[nodiscard]] std::string from_memory(const ir::Node& load) const;
  [[nodiscard]] std::string to_group(const ir::Node& store, std::string_view value) const;
  [[nodiscard]] std::string to_memory(const ir::Node& store, std::string_view value) const;

  /// The address of the piece that has this member, at `index`.
  [[nodiscard]] std::string piece(const ir::Node& member) const;

 private:
  [[nodiscard]] std::size_t words() const { return (group_ * facts_.item_bytes + 3) / 4; }
  /// Whether a group moves as words. Otherwise each number in it moves alone.
  [[nodiscard]] bool is_one_run() const;
  [[nodiscard]] std::string address(std::string_view first, std::string_view count) const;
  [[nodiscard]] std::string in_memory(const ir::Node& node, std::string_view index, int shift) const;
  [[nodiscard]] std::string place(const ir::Node& node, std::string_view k) const;
  [[nodiscard]] std::string get(std::string_view words, const ir::Node& node, std::string_view k) const;
  [[nodiscard]] std::string put(std::string_view words, const ir::Node& node, std::string_view value) const;
  /// The member of Inputs for the item just outside the group that a shifted load takes.
  [[nodiscard]] std::string neighbour(const ir::Node& load) const;

  std::size_t slot_;
  ir::Slot facts_;
  std::size_t group_;
  bool is_aligned_;  // each group
  bool has_place_;
  std::size_t first_argument_;        // among the kernel's words
  std::vector<ir::Node> numbers_;     ///< An access to each number of an item that is used.
  std::vector<ir::Node> neighbours_;  ///< The loads that are shifted.
};

}  // namespace upsweep::gpu
