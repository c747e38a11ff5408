// A driver in the style of CUDA's and HIP's, under the code that those two backends share. Kernels do nothing, and
// work ends only when the host waits for it. Any call can be made to fail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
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
    std::uint64_t serial = 0;
    std::uint64_t recorded_on =
        0;  ///< An event's stream. As on AMD, using the event once that has gone fails the test.
  };

  struct Graph {
    std::set<const Object*> uses;  ///< Releasing one of these, or an object that is busy, fails the test.
    std::vector<std::function<void()>> releases;
  };

  FakeVendor();
  FakeVendor(const FakeVendor&) = delete;
  FakeVendor& operator=(const FakeVendor&) = delete;
  /// Fails the test if an object is left.
  ~FakeVendor();

  [[nodiscard]] std::size_t free_bytes() const;
  [[nodiscard]] std::size_t modules() const;

  /// These are for the user's own streams.
  void* create_stream();
  void destroy_stream(void* stream);

  /// The calls go into a graph, on whichever stream they are. Returns its number.
  std::uint64_t capture(const std::function<void()>& calls);
  void destroy_graph(std::uint64_t graph);

  std::unique_ptr<backend::Backend> backend;
  Countdown countdown;
  Status failure = Status::broken;
  std::size_t capacity = 1 << 30;
  int most_threads = 1024;  ///< In a block, as each kernel reports it.
  bool has_user_objects = true;
  std::span<std::byte> allocated_in_capture;

  std::uint64_t capturing = 0;  ///< Which graph, if any.
  std::map<std::uint64_t, Graph> graphs;

  std::recursive_mutex mutex;
  std::map<void*, Object> objects;
  std::uint64_t launched = 0;
  std::uint64_t finished = 0;
  std::uint64_t serials = 0;
  std::size_t device_waits = 0;
  std::size_t stream_waits = 0;  ///< For events.
};

}  // namespace upsweep::test
