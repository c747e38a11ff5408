#include "grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "calls.hpp"

namespace upsweep::test {
namespace {

/// Far more than any block takes between one change to an atomic and the next.
constexpr std::uint64_t kMostStepsWithoutProgress = 1'000'000;

class Grid {
 public:
  Grid(std::size_t blocks, const Schedule& schedule, Random& random)
      : blocks_(blocks),
        most_resident_(schedule.resident),
        shuffles_lanes_(schedule.shuffles_lanes),
        random_(random),
        unstarted_(blocks) {
    std::iota(unstarted_.begin(), unstarted_.end(), 0U);
    if (schedule.order == Order::forward) std::ranges::reverse(unstarted_);
    if (schedule.order == Order::random) std::ranges::shuffle(unstarted_, random_);
  }

  [[nodiscard]] std::size_t blocks() const { return blocks_; }
  [[nodiscard]] std::uint64_t updates() const { return updates_; }

  void count_update() {
    ++updates_;
    steps_without_progress_ = 0;
  }

  void post(void* address, unsigned long long value, unsigned bytes) {
    // Stores to one address do keep their order.
    const auto earlier = std::ranges::find(posted_, address, &Store::address);
    if (earlier != posted_.end()) deliver(static_cast<std::size_t>(earlier - posted_.begin()));
    posted_.push_back({address, value, bytes});
  }

  void run(const Shape& shape, const std::function<void()>& kernel) {
    while (!unstarted_.empty() || !resident_.empty() || !posted_.empty()) {
      for (; !unstarted_.empty() && resident_.size() < most_resident_; unstarted_.pop_back()) {
        resident_.push_back(std::make_unique<Block>(unstarted_.back(), shape, kernel));
      }
      const bool has_run = run_some_warp();
      if (!has_run && posted_.empty()) {
        fail_launch(fmt::format("deadlock: all {} resident blocks wait, and {} have not started", resident_.size(),
                                unstarted_.size()));
      }
      if (!posted_.empty() && (!has_run || random_() % 2 == 0)) deliver(random_() % posted_.size());
      if (std::erase_if(resident_, std::mem_fn(&Block::has_finished)) != 0) steps_without_progress_ = 0;
      if (steps_without_progress_ > kMostStepsWithoutProgress) fail_launch("livelock: threads run, but to no effect");
    }
  }

 private:
  struct Store {
    void* address;
    unsigned long long value;
    unsigned bytes;
  };

  void deliver(std::size_t which) {
    std::memcpy(posted_[which].address, &posted_[which].value, posted_[which].bytes);
    posted_.erase(posted_.begin() + static_cast<std::ptrdiff_t>(which));
    count_update();
  }

  /// Runs one warp for 1 to 256 steps, so that some get far ahead. Returns false if no warp can run.
  bool run_some_warp() {
    if (resident_.empty()) return false;
    const std::size_t warps = resident_.front()->warps();
    const std::size_t all = resident_.size() * warps;
    const std::size_t first = random_() % all;
    const std::size_t burst = std::size_t{1} << random_() % 9;
    for (std::size_t tried = 0; tried < all; ++tried) {
      const std::size_t warp = (first + tried) % all;
      std::size_t steps = 0;
      while (steps < burst && resident_[warp / warps]->step(warp % warps, updates_, shuffles_lanes_ ? random_() : 0))
        ++steps;
      steps_without_progress_ += steps;
      if (steps != 0) return true;
    }
    return false;
  }

  std::size_t blocks_;
  std::size_t most_resident_;
  bool shuffles_lanes_;
  Random& random_;
  std::vector<unsigned> unstarted_;  // the last is the next to start
  std::vector<std::unique_ptr<Block>> resident_;
  std::vector<Store> posted_;
  std::uint64_t updates_ = 0;
  std::uint64_t steps_without_progress_ = 0;
};

Grid* grid = nullptr;

}  // namespace

void run_grid(std::size_t blocks, const Shape& shape, const Schedule& schedule, Random& random,
              const std::function<void()>& kernel) {
  if (blocks == 0) fail_launch("a launch has no blocks");
  Grid launch(blocks, schedule, random);
  grid = &launch;
  launch.run(shape, kernel);
  grid = nullptr;
}

}  // namespace upsweep::test

namespace emulated {

using upsweep::test::grid;
using upsweep::test::Thread;

unsigned thread_index() { return Thread::current().index; }
unsigned block_index() { return Thread::current().block->index(); }
unsigned block_count() { return static_cast<unsigned>(grid->blocks()); }
void* shared_memory() { return Thread::current().block->shared_memory(); }

void sync_block(const char* site) { Thread::current().stop(Thread::State::at_block_barrier, site); }
void sync_lanes(const char* site) { Thread::current().stop(Thread::State::at_warp_barrier, site); }

unsigned exchange(unsigned word, unsigned source) {
  Thread& thread = Thread::current();
  if (source >= thread.block->lanes()) upsweep::test::fail_launch("an exchange names a lane that does not exist");
  thread.offered = word;
  thread.source = source;
  thread.stop(Thread::State::at_warp_barrier, "an exchange");
  return thread.received;
}

unsigned long long vote(bool holds) {
  Thread& thread = Thread::current();
  thread.offered = holds ? 1 : 0;
  thread.stop(Thread::State::at_warp_barrier, "a vote");
  return thread.votes;
}

void store_relaxed(void* address, unsigned long long value, unsigned bytes) { grid->post(address, value, bytes); }

void before_local_update() { Thread::current().stop(Thread::State::ready); }

void before_update() {
  Thread::current().stop(Thread::State::ready);
  grid->count_update();
}

void pause() {
  Thread& thread = Thread::current();
  thread.updates_seen = grid->updates();
  thread.stop(Thread::State::spinning);
}

}  // namespace emulated
