#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <vector>

#include "memory/storage.hpp"
#include "support/fork_safe_mutex.hpp"

namespace upsweep::detail {

/// Cuts blocks of the pool into small pieces for Scalars, which are too many and too brief to get a block each.
class Cells {
 public:
  explicit Cells(DeviceState& device) : device_(device) {}

  View take(std::size_t bytes);
  /// A cell that has a block of the pool to itself.
  static View whole(std::shared_ptr<Storage> block);

 private:
  struct Slab {
    std::shared_ptr<Storage> block;
    std::size_t cells;
    std::vector<std::size_t> free;  // offsets

    [[nodiscard]] bool is_idle() const { return free.size() == cells; }
  };

  /// The slabs with cells of one size. Those with room come first.
  struct Slabs {
    std::list<Slab> list;
    bool has_idle = false;  // one is kept, and the others go back to the pool
  };

  class Lease;

  void give_back(Slabs& slabs, std::list<Slab>::iterator slab, std::size_t offset);

  DeviceState& device_;
  ForkSafeMutex mutex_;
  std::map<std::size_t, Slabs> slabs_;  // by the size of a cell
};

}  // namespace upsweep::detail
