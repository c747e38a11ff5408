// The one way to run a call, of one kernel or of many.
#pragma once

#include <cstddef>
#include <forward_list>
#include <optional>
#include <span>
#include <string_view>
#include <upsweep/buffer.hpp>
#include <utility>
#include <vector>

#include "calls/job.hpp"

namespace upsweep::detail {

/// Every step is traced, checked and compiled when it is added, and none runs before `run`. So a call that is refused
/// has written nothing. Every error names the call and the device, except what the user's own code throws.
class Steps {
 public:
  Steps(QueueState& queue, Primitive primitive) : queue_(queue), primitive_(primitive) {}

  [[nodiscard]] Primitive primitive() const { return primitive_; }
  [[nodiscard]] QueueState& queue() const { return queue_; }

  /// For whatever the call does with its queue or device, apart from its steps.
  template <class Body>
  decltype(auto) as_part_of_call(Body&& body) const {
    return queue_.device().call(name_of(primitive_), std::forward<Body>(body));
  }

  /// `record(trace)` records the kernel's functions.
  template <class Record>
  void add(const Step& step, const Record& record) {
    const bool is_first = !first_;
    std::optional<Trace>& room = is_first ? first_ : later_room();
    Trace& trace = room.emplace(queue_.device(), primitive_, step.inputs, step.outputs, step.window);
    try {
      record(trace);
    } catch (...) {
      room.reset();
      throw;
    }
    trace.seal();
    prepare(trace, step, is_first ? first_job_ : jobs_.back());
  }

  /// Memory of any content, in which the steps of one `run` pass things to one another.
  template <class T>
  Buffer<T> temporary(std::size_t count) {
    if (count == 0) return {};
    return Buffer<T>({as_part_of_call([&] { return queue_.temporary(count * sizeof(T)); }), 0, count});
  }

  /// For a call that a graph would replay wrongly. Throws `invalid_argument` with the cause during a capture.
  void refuse_capture(std::string_view cause);

  /// Enqueues the steps so far, with no other thread's work between them, and forgets them.
  void run() {
    as_part_of_call([&] { queue_.launch(primitive_, jobs_.empty() ? std::span(&first_job_, 1) : std::span(jobs_)); });
    first_job_.kernel = {};
    first_job_.room = {};
    first_.reset();
    jobs_.clear();
    later_.clear();
  }

 private:
  /// Also adds an empty job.
  std::optional<Trace>& later_room();

  QueueState& queue_;
  Primitive primitive_;

  // Most calls have one step, which so needs no heap.
  std::optional<Trace> first_;
  Job first_job_;
  std::forward_list<std::optional<Trace>> later_;
  std::vector<Job> jobs_;  // of all the steps, once there are two
};

}  // namespace upsweep::detail
