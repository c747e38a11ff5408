#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "cpu/threads/arena.hpp"
#include "cpu/threads/crew.hpp"
#include "cpu/threads/effort.hpp"
#include "cpu/vector/steps.hpp"
#include "ir/float_mode.hpp"

namespace upsweep::cpu {

/// Hands out the numbers from 0 up, so that threads which get on faster do more of the work.
class alignas(64) Tickets {
 public:
  std::uint64_t draw() { return next_.fetch_add(1, std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> next_ = 0;
};

/// One of those among whom a call's work is divided.
struct Worker {
  Arena& arena;
  unsigned rank;
  unsigned count;
  bool is_dealt;  ///< Whether pieces of work should be, if they can be.
  bool are_all_prompt;
};

/// The pieces of work that one worker takes. If they are dealt, it gets the same ones in every call, and may find their
/// data still in its own cache.
class Assignment {
 public:
  Assignment(const Worker& worker, std::uint64_t pieces, Tickets& tickets, bool is_dealt)
      : tickets_(is_dealt || worker.count == 1 ? nullptr : &tickets),
        next_(pieces * worker.rank / worker.count),
        end_(tickets_ != nullptr ? pieces : pieces * (worker.rank + 1) / worker.count) {}

  /// Deals them round, one at a time.
  static Assignment in_turns(const Worker& worker, std::uint64_t pieces) { return {worker.rank, pieces, worker.count}; }

  /// Returns false if none is left.
  bool take(std::uint64_t& piece) {
    piece = tickets_ != nullptr ? tickets_->draw() : std::exchange(next_, next_ + step_);
    return piece < end_;
  }

 private:
  Assignment(std::uint64_t first, std::uint64_t end, unsigned step) : next_(first), end_(end), step_(step) {}

  Tickets* tickets_ = nullptr;
  std::uint64_t next_;
  std::uint64_t end_;
  unsigned step_ = 1;
};

/// The threads of one queue, and their scratch memory.
class Workers {
 public:
  explicit Workers(backend::Host& host) : host_(host), shared_(host) {}

  /// Memory that all the threads of a call can use. Calling this frees what was there.
  Arena& shared_arena() {
    shared_.reset();
    return shared_;
  }

  /// Call after a launch. What grows with the input goes back to the pool.
  void end_launch() { shared_.release_above(256 << 10); }

  /// Calls `work(worker)` for each of some workers, at most `pieces`, side by side as far as there are threads. Each
  /// takes the same memory, and all of it before it starts. So those that find none run afterwards in an arena that has
  /// served another, and if this throws, nothing has been written.
  template <class Work>
  void run(const Effort& effort, std::uint64_t pieces, const Work& work) {
    const unsigned wanted = effort.workers(pieces);
    while (workspaces_.size() < wanted) workspaces_.push_back({Arena(host_)});
    Crew crew(effort.cores(), wanted, effort.time());
    run_on(crew, effort.is_dealt(crew.size()), work);
    for (unsigned rank = crew.size(); rank < wanted; ++rank) workspaces_[rank].arena.keep_up_with(workspaces_[0].arena);
  }

  /// For work in phases, whose workers keep their memory throughout. Calls `prepare(rank, arena)` for each, to take it.
  template <class Prepare>
  void prepare_phases(unsigned workers, const Prepare& prepare) {
    while (workspaces_.size() < workers) workspaces_.push_back({Arena(host_)});
    for (phased_ = 0; phased_ < workers; ++phased_) {
      Arena& arena = workspaces_[phased_].arena;
      if (phased_ != 0) arena.keep_up_with(workspaces_[0].arena);
      arena.reset();
      prepare(phased_, arena);
    }
  }

  /// Calls `work(rank)`, which must not throw, for rank 0 and for as many others below `workers` as there are threads.
  /// It goes through this fraction of the call's items.
  template <class Work>
  static void run_phase(const Effort& effort, unsigned workers, double fraction, const Work& work) {
    std::optional<Duration> time = effort.time();
    if (time) time = std::chrono::duration_cast<Duration>(*time * fraction);
    finish_streaming();
    Crew(effort.cores(), workers, time).run([&](unsigned rank) {
      const ir::StandardFloatMode mode;
      work(rank);
      finish_streaming();
    });
  }

  void end_phases() {
    finish_streaming();
    while (phased_ != 0) workspaces_[--phased_].arena.settle();
  }

 private:
  struct Workspace {
    Arena arena;
    bool has_failed = false;
  };

  template <class Work>
  void run_on(Crew& crew, bool is_dealt, const Work& work) {
    const unsigned workers = crew.size();
    const auto run_one = [&](unsigned rank, Arena& arena) {
      const ir::StandardFloatMode mode;
      arena.reset();
      work(Worker{arena, rank, workers, is_dealt, crew.is_prompt()});
      finish_streaming();
      arena.settle();
    };
    if (workers == 1) return run_one(0, workspaces_[0].arena);

    bool has_failed = false;
    crew.run([&](unsigned rank) {
      Workspace& workspace = workspaces_[rank];
      try {
        workspace.has_failed = false;
        run_one(rank, workspace.arena);
      } catch (const std::bad_alloc&) {
        workspace.has_failed = true;
        std::atomic_ref(has_failed).store(true, std::memory_order_relaxed);
      }
    });
    if (!has_failed) return;
    // If no arena has served, the last is tried again.
    Arena& arena =
        std::ranges::find(workspaces_.begin(), workspaces_.begin() + workers - 1, false, &Workspace::has_failed)->arena;
    for (unsigned rank = 0; rank < workers; ++rank) {
      if (workspaces_[rank].has_failed) run_one(rank, arena);
    }
  }

  backend::Host& host_;
  Arena shared_;
  std::vector<Workspace> workspaces_;
  unsigned phased_ = 0;
};

}  // namespace upsweep::cpu
