#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/kernel.hpp"
#include "cpu/threads/workers.hpp"

namespace upsweep::cpu {

/// Tables to which the workers of a map add in the place of the launch's buffers, where that is sound and costs little
/// beside the items. The first worker has the buffers themselves.
class OwnTables {
 public:
  /// For at most so many workers.
  OwnTables(const Kernel& kernel, const backend::Launch& launch, unsigned most_workers, Arena& arena);

  /// Whether the workers share nothing that they add to.
  [[nodiscard]] bool are_all_own() const { return tables_.size() == kernel_.added.size(); }
  /// Whether one worker, with plain additions, would beat them all with locked ones.
  [[nodiscard]] bool is_quicker_alone() const;

  /// Clears a worker's tables, and gives the launch that it should run.
  backend::Launch begin(const Worker& worker);
  /// Once all have ended: adds the tables to the buffers.
  void merge(const Context& context, Workers& workers) const;

 private:
  struct Table {
    const AddedSlot* added;
    std::size_t place;  ///< Within a worker's room.
  };

  [[nodiscard]] bool can_be_own(const AddedSlot& added) const;
  [[nodiscard]] std::byte* cells(const Table& table, unsigned rank) const {
    return memory_ + (rank - 1) * room_ + table.place;
  }

  const Kernel& kernel_;
  const backend::Launch& launch_;
  unsigned workers_;
  std::span<Table> tables_;
  std::size_t room_ = 0;
  std::byte* memory_ = nullptr;
  backend::Binding* bindings_ = nullptr;  // each worker's
};

}  // namespace upsweep::cpu
