#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "runtime/backend.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace upsweep::cpu {

/// One thread's scratch memory. It is kept from call to call, so a repeated call allocates nothing.
class alignas(64) Arena {
 public:
  explicit Arena(backend::Host& host) : host_(&host) {}
  Arena(Arena&&) = default;
  Arena& operator=(Arena&&) = delete;
  ~Arena();

  /// Makes all the memory free again.
  void reset() {
    block_ = used_ = taken_ = 0;
    for (const auto& block : blocks_) forbid(block);
  }

  /// Call when a call's work is done. It joins the blocks, so that calls which cut it up differently share one stretch
  /// of memory.
  void settle() {
    if (blocks_.size() > 1) join();
  }

  /// Uninitialised room that starts on a cache line.
  template <class T>
  T* take(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    const std::size_t lines = (bytes + sizeof(Line) - 1) / sizeof(Line) + kGuardLines;
    if (block_ == blocks_.size() || used_ + lines > blocks_[block_].size()) advance(lines);
    used_ += lines;
    taken_ += lines;
    Line* const room = blocks_[block_].data() + (used_ - lines);
    allow(room, bytes);
    return reinterpret_cast<T*>(room);
  }

 private:
  struct alignas(64) Line {};

  // ASan takes a block for one allocation, so it is told which bytes are handed out.
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t kGuardLines = 1;
  static void forbid(const std::vector<Line>& block) {
    ASAN_POISON_MEMORY_REGION(block.data(), block.size() * sizeof(Line));
  }
  static void allow(const Line* room, std::size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(room, bytes); }
#else
  static constexpr std::size_t kGuardLines = 0;
  static void forbid(const std::vector<Line>& /*block*/) {}
  static void allow(const Line* /*room*/, std::size_t /*bytes*/) {}
#endif

  void join();
  void advance(std::size_t lines);

  backend::Host* host_;
  std::vector<std::vector<Line>> blocks_;
  std::size_t block_ = 0;
  std::size_t used_ = 0;   // of that block
  std::size_t taken_ = 0;  // of them all
};

}  // namespace upsweep::cpu
