#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "backend/backend.hpp"
#include "support/poison.hpp"

namespace upsweep::cpu {

/// Between two workers' tables. A core prefetches within a page, and must not draw in another's.
inline constexpr std::size_t kApartBytes = 4096 + 64;

/// Scratch memory from the device's pool. It is kept from call to call, so a repeated call takes no lock.
class alignas(64) Arena {
 public:
  explicit Arena(backend::Host& host) : host_(&host) {}

  /// Makes all the memory free again.
  void reset() {
    block_ = used_ = taken_ = 0;
    for (const Block& block : blocks_) block.poison();
  }

  /// Call when a call's work is done. It joins the blocks, so that calls which cut it up differently share one stretch
  /// of memory.
  void settle() {
    if (blocks_.size() > 1) join(std::max(taken_, blocks_.front().lines));
  }

  /// For an arena that has sat a call out: makes room for what another took, so that a repeat needs no more.
  void keep_up_with(const Arena& other) {
    if ((blocks_.empty() ? 0 : blocks_.front().lines) < other.taken_) join(other.taken_);
  }

  /// Gives all the memory back to the pool, if the last call took more than `bytes`.
  void release_above(std::size_t bytes) {
    if (taken_ * sizeof(Line) <= bytes) return;
    blocks_.clear();
    reset();
  }

  /// Uninitialised room that starts on a cache line.
  template <class T>
  T* take(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    const std::size_t lines = (bytes + sizeof(Line) - 1) / sizeof(Line) + kGuardLines;
    if (block_ == blocks_.size() || used_ + lines > blocks_[block_].lines) advance(lines);
    used_ += lines;
    taken_ += lines;
    Line* const room = static_cast<Line*>(blocks_[block_].memory->handle()) + (used_ - lines);
    detail::unpoison(room, bytes);
    return reinterpret_cast<T*>(room);
  }

  /// The same, value-initialised.
  template <class T>
  T* make(std::size_t count) {
    T* const room = take<T>(count);
    std::uninitialized_value_construct_n(room, count);
    return room;
  }

 private:
  struct alignas(64) Line {};

  struct Block {
    std::unique_ptr<backend::Memory> memory;
    std::size_t lines;

    void poison() const { detail::poison(memory->handle(), lines * sizeof(Line)); }
  };

  static constexpr std::size_t kGuardLines = detail::kCanPoison ? 1 : 0;

  /// Throws HeapShortage.
  Block new_block(std::size_t lines);
  /// Leaves one block, if there is the memory.
  void join(std::size_t lines);
  void advance(std::size_t lines);

  backend::Host* host_;
  std::vector<Block> blocks_;
  std::size_t block_ = 0;
  std::size_t used_ = 0;   // of that block
  std::size_t taken_ = 0;  // of them all
};

}  // namespace upsweep::cpu
