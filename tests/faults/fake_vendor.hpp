// A driver in the style of CUDA's and HIP's, under the code that those two backends share. Kernels do nothing, and
// work ends only when the host waits for it. Any call can be made to fail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "backend/backend.hpp"
#include "countdown.hpp"

namespace upsweep::test {

enum class Status : std::uint8_t { success, not_ready, out_of_memory, broken };

/// The driver's state. One may live at a time.
struct FakeVendor {
  /// Memory, a module, a stream or an event.
  struct Object {
    std::vector<std::byte> bytes;  ///< Its address is the handle.
    std::size_t device_bytes = 0;
    bool is_module = false;
    std::uint64_t busy_until = 0;
  };

  FakeVendor();
  FakeVendor(const FakeVendor&) = delete;
  FakeVendor& operator=(const FakeVendor&) = delete;
  /// Fails the test if an object is left.
  ~FakeVendor();

  [[nodiscard]] std::size_t free_bytes() const;
  [[nodiscard]] std::size_t modules() const;

  std::unique_ptr<backend::Backend> backend;
  Countdown countdown;
  Status failure = Status::broken;
  std::size_t capacity = 1 << 30;
  int most_threads = 1024;  ///< In a block, as each kernel reports it.
  bool is_capturing = false;
  std::set<const Object*> in_graph;  ///< Releasing one of these, or one that is busy, fails the test.

  std::recursive_mutex mutex;
  std::map<void*, Object> objects;
  std::uint64_t launched = 0;
  std::uint64_t finished = 0;
  std::size_t stream_waits = 0;  ///< For events.
};

}  // namespace upsweep::test
