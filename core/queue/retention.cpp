#include "queue/retention.hpp"

#include <atomic>
#include <tuple>
#include <utility>

namespace upsweep::detail {

Retention::Retention() {
  start_batch();
  id_ = batch_;
}

void Retention::start_batch() {
  static std::atomic<std::uint64_t> last = 0;
  batch_ = ++last;
  open_.clear();
}

void Retention::collect(backend::Queue& queue) {
  if (!open_.empty()) {
    auto end = queue.record();
    Batch& batch = closed_.emplace_back();  // first, so that a failure lets go of nothing
    batch = {std::move(end), std::move(open_)};
    start_batch();
  }
  if (closed_.size() > kMostBatches) closed_.front().end->wait();
  release_ended();
}

void Retention::poll(backend::Queue& queue) {
  release_ended();
  if (closed_.empty()) collect(queue);
}

void Retention::release_ended() {
  while (!closed_.empty() && closed_.front().end->has_happened()) closed_.pop_front();
}

void Retention::release_all() {
  closed_.clear();
  if (!open_.empty()) start_batch();
}

void Retention::abandon_events() {
  for (Batch& batch : closed_) std::ignore = batch.end.release();
}

}  // namespace upsweep::detail
