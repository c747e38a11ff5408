#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "task.hpp"

namespace upsweep {
class Queue;
}  // namespace upsweep

namespace bench {

/// A copy and an empty launch show what the device allows, and do not do the task.
enum class Role : std::uint8_t { ours, peer, copy, launch };

/// One way to do a task. A copy moves the task's number of input bytes, from the start of one array to the other's.
struct Contender {
  std::string name;
  Role role;
  std::function<void()> call;  ///< Does the task once. It need not wait for a device.
  /// The pool of host threads that does the work, if one does.
  std::string threads = {};
  /// For a reduce by key: waits, and reads the keys of as many runs as the last call counted.
  std::function<std::vector<std::int32_t>()> run_keys = nullptr;
  /// Waits, and reads the count or index that the last call returned, if it returns one.
  std::function<std::size_t()> returned = nullptr;
  Leeway leeway = Leeway::none;
  /// As `run_keys`, for a group_by.
  std::function<std::vector<std::uint32_t>()> group_keys = nullptr;
  /// A scenario's own check.
  std::function<std::string()> check = nullptr;
};

/// Upsweep's own.
inline Contender calling(std::function<void()> call) { return {"upsweep", Role::ours, std::move(call)}; }

/// Contenders that share an input array, an output array and a clock.
class Suite {
 public:
  Suite() = default;
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  virtual ~Suite() = default;

  /// Makes the suite's device the current one, for an API that has such a thing. It precedes the calls below.
  virtual void select() {}

  /// Upsweep's suite has one, on which scenarios run.
  [[nodiscard]] virtual const upsweep::Queue* queue() const { return nullptr; }

  /// Offers host memory that outlives the suite, and that many transfers will use, to be made quick for them.
  virtual void pin(std::span<std::byte> /*memory*/) {}

  /// Takes the input of this task and of later ones. It stays valid until the next load.
  virtual void load(const Task& task, std::span<const std::byte> input) = 0;

  /// Those that can do the task, with their scratch memory allocated.
  virtual std::vector<Contender> contenders(const Task& task) = 0;

  /// Runs `calls`, waits for the work that it queues, and returns the seconds that this took on the suite's device.
  virtual double time(const std::function<void()>& calls) = 0;

  /// Spoils `result.size()` bytes of the output array from byte `first`, runs `call`, and reads those bytes.
  virtual void collect(const std::function<void()>& call, std::size_t first, std::span<std::byte> result) = 0;
};

}  // namespace bench
