// One block of a launch. Each thread is a fiber, which runs alone until it must wait for others. Lanes are not in
// lockstep, so a kernel that lacks a sync_lanes goes wrong just as one that lacks a sync_block does.
#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bytes.hpp"

namespace upsweep::test {

using Random = std::mt19937;

/// Prints what went wrong and aborts, as the sanitizer does. Fibers in the middle of a kernel cannot be unwound.
[[noreturn]] void fail_launch(std::string_view diagnosis);

struct Shape {
  std::size_t lanes;
  std::size_t threads;
  std::size_t shared_bytes;
};

class Block;

struct Thread {
  enum class State { ready, spinning, at_warp_barrier, at_block_barrier, finished };

  /// The one that is running.
  static Thread& current();
  /// Hands the processor back to the block.
  void stop(State why, const char* where = "");

  Block* block = nullptr;
  unsigned index = 0;
  State state = State::ready;
  const char* site = "";
  std::uint64_t updates_seen = 0;  ///< By a spinning thread.
  unsigned offered = 0;            ///< In an exchange.
  unsigned source = 0;
  unsigned received = 0;
  std::uint64_t votes = 0;           ///< A bit for each lane that offered anything but 0.
  boost::context::fiber other_side;  ///< The thread itself while it waits, and the block while the thread runs.
};

class Block {
 public:
  Block(unsigned index, const Shape& shape, const std::function<void()>& kernel);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() = default;

  [[nodiscard]] unsigned index() const { return index_; }
  [[nodiscard]] void* shared_memory() const { return shared_.data(); }
  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] std::size_t warps() const { return threads_.size() / lanes_; }
  [[nodiscard]] bool has_finished() const { return has_finished_; }

  /// Runs each lane of the warp that can run until it next stops, and returns whether any could. A spinning lane can
  /// once `updates`, the count of changes to atomics, has grown. `shuffle` permutes their turns.
  bool step(std::size_t warp, std::uint64_t updates, std::size_t shuffle);

 private:
  /// If none of the threads can go on by itself, fails unless all have stopped at the same place.
  [[nodiscard]] bool have_met(std::span<const Thread> group) const;
  void release_barriers(std::span<Thread> warp);

  unsigned index_;
  std::size_t lanes_;
  Bytes shared_;
  std::vector<Thread> threads_;
  bool has_finished_ = false;
};

}  // namespace upsweep::test
