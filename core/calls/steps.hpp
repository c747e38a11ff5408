// The one way to run a call, of one kernel or of many.
#pragma once

#include <cstddef>
#include <forward_list>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <upsweep/buffer.hpp>
#include <utility>
#include <vector>

#include "calls/fusion.hpp"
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
    Trace& trace = record_in(first_ ? later_room() : first_, step, record);
    if (trace.has_count()) check_count(trace, step);
    if (totals_.empty()) {
      prepare(trace, step, new_job());
    } else {
      prepare_after_totals(trace, step);
    }
  }

  /// The totals of that name, if a step has read them.
  [[nodiscard]] const Totalling* find_totals(std::uint64_t name) const;
  /// While a step is being recorded, adds totals for it to read. They are worked out before any step writes.
  template <class Record>
  const Totalling& add_totals(std::uint64_t name, std::vector<View> fields, const Step& step, const Record& record) {
    std::list<Totalling> own;
    as_part_of_call([&] { own.emplace_back(name, std::move(fields), step); });
    record_in(own.back().trace, step, record);
    totals_.splice(totals_.end(), own);
    return totals_.back();
  }
  /// The same for totals that take several steps, which the caller then adds to the result.
  Steps& add_composed_totals(std::uint64_t name, std::vector<View> fields);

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
    if (before_) take_jobs_before();
    as_part_of_call([&] { queue_.launch(primitive_, jobs()); });
    first_job_.kernel = {};
    first_job_.room = {};
    has_job_ = false;
    first_.reset();
    jobs_.clear();
    later_.clear();
    before_.reset();
  }

 private:
  template <class Record>
  Trace& record_in(std::optional<Trace>& room, const Step& step, const Record& record) {
    Trace& trace = room.emplace(queue_.device(), primitive_, step.inputs, step.outputs, step.window);
    trace.steps = this;
    try {
      record(trace);
    } catch (...) {
      room.reset();
      throw;
    }
    trace.seal();
    return trace;
  }

  [[nodiscard]] std::span<const Job> jobs() const {
    return jobs_.empty() ? std::span(&first_job_, has_job_ ? 1 : 0) : std::span(jobs_);
  }
  Job& new_job() { return std::exchange(has_job_, true) ? later_job() : first_job_; }
  Job& later_job();
  std::optional<Trace>& later_room();

  void check_count(Trace& trace, const Step& step);
  void prepare_after_totals(Trace& trace, const Step& step);
  Steps& before();
  void take_jobs_before();

  QueueState& queue_;
  Primitive primitive_;

  // Most calls have one step, which so needs no heap.
  std::optional<Trace> first_;
  Job first_job_;
  bool has_job_ = false;
  std::forward_list<std::optional<Trace>> later_;
  std::vector<Job> jobs_;  // of all the steps, once there are two

  std::list<Totalling> totals_;
  std::unique_ptr<Steps> before_;  // those of the totals that are not fused
};

}  // namespace upsweep::detail
