#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "cpu/threads/spin.hpp"

namespace upsweep::cpu {

/// Whether a chunk of a scan has published its total. Its owner may have lost its processor, so a thread that tires of
/// waiting reads the chunk and totals it for itself.
class ChunkStatus {
 public:
  [[nodiscard]] bool is_published() const { return (word_.load(std::memory_order_acquire) & kPublished) != 0; }

  /// For the owner, which may then write over the chunk's items.
  void publish() {
    if (word_.fetch_add(kPublished, std::memory_order_acq_rel) == 0) return;
    const auto is_unread = [&] { return word_.load(std::memory_order_acquire) == kPublished; };
    while (!spin_for(std::chrono::microseconds(100), is_unread)) std::this_thread::yield();
  }

  /// Returns false if the total has been published after all.
  bool start_reading() {
    std::uint32_t word = word_.load(std::memory_order_acquire);
    while ((word & kPublished) == 0) {
      if (word_.compare_exchange_weak(word, word + kReader, std::memory_order_acquire)) return true;
    }
    return false;
  }
  void stop_reading() { word_.fetch_sub(kReader, std::memory_order_release); }

 private:
  static constexpr std::uint32_t kPublished = 1;
  static constexpr std::uint32_t kReader = 2;

  std::atomic<std::uint32_t> word_ = 0;
};

}  // namespace upsweep::cpu
