#pragma once

#include <array>
#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "backend/backend.hpp"
#include "ir/tape.hpp"
#include "support/batch_mark.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/robust_mutex.hpp"

namespace upsweep::detail {

/// A tape's kernel, and what the runtime must know about its program.
struct CachedKernel {
  RobustMutex building;
  std::atomic<bool> ready = false;  // the members below are set
  std::unique_ptr<backend::Kernel> kernel;
  bool has_seed = false;
  bool can_fault = false;
  bool has_lines = false;  // a call whose results all go unused is only a map

  BatchMark batch;
};

/// One device's kernels, by tape. A hit hashes and compares the tape, and takes no lock. Past its capacity, it drops
/// the kernels that have gone longest without use, but never one that has a Handle.
class KernelCache {
  struct Entry;

 public:
  /// In kernels. One counts once for each kNodesInAKernel nodes of its tape, or part of that.
  static constexpr std::size_t kCapacity = 4096;
  static constexpr std::size_t kNodesInAKernel = 1000;

  /// Keeps a kernel in the cache.
  class Handle {
   public:
    Handle() = default;
    Handle(const Handle& other) : Handle(other.entry_) {}
    Handle(Handle&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
    Handle& operator=(Handle other) noexcept {
      std::swap(entry_, other.entry_);
      return *this;
    }
    ~Handle() {
      if (entry_ != nullptr) entry_->handles.fetch_sub(1, std::memory_order_release);
    }

    explicit operator bool() const { return entry_ != nullptr; }
    CachedKernel* operator->() const { return &entry_->cached; }
    CachedKernel& operator*() const { return entry_->cached; }
    friend auto operator<=>(const Handle&, const Handle&) = default;

   private:
    friend KernelCache;

    /// It is empty if the entry is null or vacant.
    explicit Handle(Entry* entry) : entry_(entry) {
      if (entry_ != nullptr && entry_->handles.fetch_add(1, std::memory_order_acquire) >= kVacant) {
        std::exchange(entry_, nullptr)->handles.fetch_sub(1, std::memory_order_relaxed);
      }
    }

    Entry* entry_ = nullptr;
  };

  /// The tape's kernel. It is not ready if it is new.
  Handle entry(const ir::Tape& tape);

 private:
  static constexpr std::uint64_t kVacant = std::uint64_t{1} << 63;

  /// It is emptied and used again, but never freed, so that a stale pointer in `recent_` is safe to try.
  struct Entry {
    alignas(64) std::atomic<std::uint64_t> handles = kVacant;  // alone, as threads write it and only read the rest
    alignas(64) std::atomic<std::uint64_t> last_use = 0;       // by `misses_`
    std::uint64_t hash = 0;
    ir::Kind kind = {};
    ir::Layout layout = {};
    std::vector<ir::Node> nodes;
    std::vector<ir::Slot> slots;
    CachedKernel cached;

    [[nodiscard]] bool is_of(const ir::Tape& tape) const;
  };

  Handle find_or_add(const ir::Tape& tape, std::uint64_t hash);
  /// Puts what it drops in `dropped`, as a driver may be slow to unload it.
  void make_room(std::size_t weight, std::vector<std::unique_ptr<backend::Kernel>>& dropped);

  std::array<std::atomic<Entry*>, 256> recent_{};  // by hash
  std::atomic<std::uint64_t> misses_ = 0;
  ForkSafeMutex mutex_;
  std::list<Entry> occupied_;
  std::list<Entry> vacant_;
  std::unordered_multimap<std::uint64_t, Entry*> by_hash_;
  std::size_t weight_ = 0;
};

}  // namespace upsweep::detail
