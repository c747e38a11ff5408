#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "runtime/backend.hpp"

namespace upsweep::cpu {

/// One thread's scratch memory. It is kept from call to call, so a repeated call allocates nothing.
class alignas(64) Arena {
 public:
  explicit Arena(backend::Host& host) : host_(&host) {}
  Arena(Arena&&) = default;
  Arena& operator=(Arena&&) = delete;
  ~Arena();

  /// Makes all the memory free again.
  void reset() { block_ = used_ = taken_ = 0; }

  /// Call when a call's work is done. It joins the blocks, so that calls which cut it up differently share one stretch
  /// of memory.
  void settle() {
    if (blocks_.size() > 1) join();
  }

  /// Uninitialised room that starts on a cache line.
  template <class T>
  T* take(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::size_t lines =
        (count * sizeof(T) + sizeof(Line) - 1) / sizeof(Line);  // NOLINT(bugprone-sizeof-expression)
    if (block_ == blocks_.size() || used_ + lines > blocks_[block_].size()) advance(lines);
    used_ += lines;
    taken_ += lines;
    return reinterpret_cast<T*>(blocks_[block_].data() + (used_ - lines));
  }

 private:
  struct alignas(64) Line {};

  void join();
  void advance(std::size_t lines);

  backend::Host* host_;
  std::vector<std::vector<Line>> blocks_;
  std::size_t block_ = 0;
  std::size_t used_ = 0;   // of that block
  std::size_t taken_ = 0;  // of them all
};

}  // namespace upsweep::cpu
