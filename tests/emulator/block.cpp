#include "block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace upsweep::test {
namespace {

namespace context = boost::context;
using State = Thread::State;

Thread* running = nullptr;

/// Mapping a stack takes longer than most threads run for.
struct ReusedStacks {
  static constexpr std::size_t kBytes = 256 << 10;  // room for the sanitizer to write a report
  static inline std::vector<context::stack_context> spare;

  static context::stack_context allocate() {
    if (spare.empty()) return context::protected_fixedsize_stack(kBytes).allocate();
    const context::stack_context stack = spare.back();
    spare.pop_back();
    return stack;
  }

  static void deallocate(const context::stack_context& stack) { spare.push_back(stack); }
};

bool is_active(const Thread& thread) { return thread.state == State::ready || thread.state == State::spinning; }

std::string describe(const Thread& thread) {
  if (thread.state == State::finished) return fmt::format("thread {} has returned", thread.index);
  return fmt::format("thread {} waits at {}", thread.index, thread.site);
}

}  // namespace

void fail_launch(std::string_view diagnosis) {
  fmt::print(stderr, "{}\n", diagnosis);
  std::abort();
}

Thread& Thread::current() { return *running; }

void Thread::stop(State why, const char* where) {
  state = why;
  site = where;
  other_side = std::move(other_side).resume();
}

Block::Block(unsigned index, const Shape& shape, const std::function<void()>& kernel)
    : index_(index), lanes_(shape.lanes), shared_(shape.shared_bytes), threads_(shape.threads) {
  for (unsigned next = 0; Thread& thread : threads_) {
    thread.block = this;
    thread.index = next++;
    thread.other_side = context::fiber(std::allocator_arg, ReusedStacks(), [&thread, &kernel](context::fiber&& block) {
      thread.other_side = std::move(block);
      kernel();
      thread.state = State::finished;
      thread.site = "";
      return std::move(thread.other_side);
    });
  }
}

bool Block::step(std::size_t warp, std::uint64_t updates, std::size_t shuffle) {
  const std::span<Thread> lanes = std::span(threads_).subspan(warp * lanes_, lanes_);
  bool has_run = false;
  for (std::size_t turn = 0; turn < lanes_; ++turn) {
    Thread& thread = lanes[(turn ^ shuffle) % lanes_];
    if (!is_active(thread) || (thread.state == State::spinning && thread.updates_seen == updates)) continue;
    running = &thread;
    context::fiber fiber = std::move(thread.other_side);
    thread.other_side = std::move(fiber).resume();
    has_run = true;
  }
  if (has_run) release_barriers(lanes);
  return has_run;
}

bool Block::have_met(std::span<const Thread> group) const {
  if (std::ranges::any_of(group, is_active)) return false;
  const Thread& first = group.front();
  for (const Thread& thread : group) {
    if (thread.state == first.state && (thread.site == first.site || std::string_view(thread.site) == first.site))
      continue;
    fail_launch(fmt::format("divergent barrier in block {}: {}, but {}", index_, describe(first), describe(thread)));
  }
  return true;
}

void Block::release_barriers(std::span<Thread> warp) {
  if (!have_met(warp)) return;
  if (warp.front().state == State::at_warp_barrier) {
    std::uint64_t votes = 0;
    for (std::size_t lane = 0; lane < warp.size(); ++lane) votes |= std::uint64_t{warp[lane].offered != 0} << lane;
    for (Thread& lane : warp) {
      lane.votes = votes;
      lane.received = warp[lane.source].offered;
      lane.state = State::ready;
    }
    return;
  }
  if (!have_met(threads_)) return;
  has_finished_ = threads_.front().state == State::finished;
  if (has_finished_) return;
  for (Thread& thread : threads_) thread.state = State::ready;
}

}  // namespace upsweep::test
