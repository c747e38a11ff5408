// The one way to run a call, of one kernel or of many.
#pragma once

#include <array>
#include <cstddef>
#include <forward_list>
#include <memory_resource>
#include <optional>
#include <string_view>
#include <upsweep/buffer.hpp>
#include <utility>
#include <vector>

#include "calls/job.hpp"

namespace upsweep::detail {

/// What one kernel of a call runs over.
struct Step {
  ir::Kind kind;
  std::size_t inputs;
  std::size_t outputs;
  backend::Lines lines = {};
  std::optional<Window> window = {};
};

/// Every step is traced, checked and compiled when it is added, and none runs before `run`. So a call that is refused
/// has written nothing. Every error names the call and the device, except what the user's own code throws.
class Steps {
 public:
  Steps(QueueState& queue, Primitive primitive) : queue_(queue), primitive_(primitive) {}

  /// `record(trace)` records the kernel's functions.
  template <class Record>
  void add(const Step& step, const Record& record) {
    Trace& trace = traces_.emplace_front(queue_.device(), primitive_, step.inputs, step.outputs, step.window);
    try {
      record(trace);
    } catch (...) {
      traces_.pop_front();
      throw;
    }
    trace.seal();
    jobs_.push_back(prepare(trace, step.kind, step.lines));
  }

  /// Memory of any content, in which the steps of one `run` pass things to one another.
  template <class T>
  Buffer<T> temporary(std::size_t count) {
    return Buffer<T>({as_part_of_call([&] { return queue_.temporary(count * sizeof(T)); }), 0, count});
  }

  /// For a call that a graph would replay wrongly. Throws `invalid_argument` with the cause during a capture.
  void refuse_capture(std::string_view cause);

  /// Enqueues the steps so far, with no other thread's work between them, and forgets them.
  void run();

  /// For anything else that the call does with its queue or device.
  template <class Body>
  decltype(auto) as_part_of_call(Body&& body) const {
    return queue_.device().call(name_of(primitive_), std::forward<Body>(body));
  }

 private:
  QueueState& queue_;
  Primitive primitive_;

  // A call of one step fits in this room, and so allocates nothing.
  std::array<std::byte, sizeof(Trace) + sizeof(Job) + 64> room_;
  CallHeap heap_{queue_.device(), primitive_};
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size(), &heap_};
  std::pmr::forward_list<Trace> traces_{&memory_};
  std::pmr::vector<Job> jobs_{&memory_};
};

}  // namespace upsweep::detail
