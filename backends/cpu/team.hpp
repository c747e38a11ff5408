#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "cpu/arena.hpp"
#include "cpu/steps.hpp"
#include "ir/float_mode.hpp"

namespace upsweep::cpu {

/// Hands out the numbers from 0 up. Work is drawn rather than dealt, so it gets done however few threads turn up.
class alignas(64) Tickets {
 public:
  std::uint64_t draw() { return next_.fetch_add(1, std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> next_ = 0;
};

/// The threads of one queue, and their scratch memory.
class Team {
 public:
  explicit Team(backend::Host& host) : host_(host), shared_(host) {}

  static unsigned available_threads();

  /// Memory that all the threads of a call can use. Calling this frees what was there.
  Arena& shared_arena() {
    shared_.reset();
    return shared_;
  }

  /// Calls `work(arena)` on at most `useful` threads. `work` allocates all that it needs before it draws a ticket, so a
  /// thread that finds no memory just leaves the work to the others.
  template <class Work>
  void run(std::uint64_t useful, const Work& work) {
    const auto threads = static_cast<int>(useful <= 1 ? 1 : std::min<std::uint64_t>(useful, available_threads()));
    while (std::ssize(arenas_) < threads) arenas_.emplace_back(host_);
    std::atomic<bool> is_done = false;
    const auto member = [&](int thread) {
      const ir::StandardFloatMode mode;
      Arena& arena = arenas_[static_cast<std::size_t>(thread)];
      arena.reset();
      try {
        work(arena);
        is_done.store(true, std::memory_order_relaxed);
        arena.settle();
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): reported below if it matters
      }
      finish_streaming();
    };
    if (threads == 1) {
      member(0);
    } else {
#pragma omp parallel num_threads(threads)
      member(omp_get_thread_num());
    }
    if (!is_done) throw std::bad_alloc();
  }

 private:
  backend::Host& host_;
  Arena shared_;
  std::vector<Arena> arenas_;
};

}  // namespace upsweep::cpu
