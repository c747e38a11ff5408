#include "suites/upsweep_ordering.hpp"

#include <memory>
#include <type_traits>

#include "host.hpp"
#include "suites/upsweep_spoil.hpp"

namespace bench {
namespace {

namespace up = upsweep;

using Column = up::Buffer<std::uint32_t>;

Contender counting(const std::function<up::Scalar<std::size_t>()>& call) {
  const auto count = std::make_shared<up::Scalar<std::size_t>>();
  Contender ours = calling([=] { *count = call(); });
  ours.returned = [=] { return count->get(); };
  return ours;
}

Contender sort_of_segments(const up::Queue& q, const Task& task, const Column& x, const Column& y) {
  if (task.cut == Cut::rows) return calling([q, y, rows = up::rows(x, task.width)] { up::sort(q, rows, y); });
  const auto segments = up::by_offsets(x, q.upload(task.offsets<std::uint32_t>()));
  return calling([=] { up::sort(q, segments, y); });
}

Contender top_k_of_rows(const up::Queue& q, const Task& task, const up::Buffer<float>& logits,
                        const up::Buffer<float>& best, const Column& where) {
  const auto columns = up::column_index<std::uint32_t>(task.segments(), task.width);
  return calling([=, rows = up::rows(up::zip(logits, columns), task.width)] {
    up::top_k(q, rows, up::zip(best, where), [](auto logit, auto /*column*/) { return logit; });
  });
}

/// Any job but a plain sort, on `uint32` keys. `y` is as long as `x`.
Contender job_on_words(const up::Queue& q, const Task& task, const Column& x, const Column& y, const Column& positions,
                       up::Scalar<std::uint32_t>& median) {
  const std::size_t half = x.size() / 2;
  const Column a = x.slice(0, half);
  const Column b = x.slice(half, x.size() - half);
  switch (task.ordering.job) {
    case Job::compare:
      return calling([=] { up::sort(q, x, y, up::compare([](auto left, auto right) { return left < right; })); });
    case Job::pairs: {
      const Column values = q.allocate<std::uint32_t>(x.size());
      up::map(q, up::iota<std::uint32_t>(x.size()), values);
      return calling([=] { up::sort_by_key(q, x, values, y, positions); });
    }
    case Job::argsort:
      return calling([=] { up::argsort(q, x, positions); });
    case Job::merge:
      return calling([=] { up::merge(q, a, b, y); });
    case Job::partition:
      return counting([=] { return up::partition(q, x, y, IsOdd{}); });
    case Job::top_k:
      return calling([q, x, top = y.slice(0, kTopKeys)] { up::top_k(q, x, top); });
    case Job::nth_element:
      return calling([q, x, half, &median] { median = up::nth_element(q, x, half); });
    case Job::unique:
      return counting([=] { return up::unique(q, x, y); });
    case Job::lower_bound:
      return calling([=] { up::map(q, up::cast<std::uint32_t>(up::lower_bound(a, b)), positions); });
    case Job::set_intersection:
      return counting([=] { return up::set_intersection(q, a, b, y); });
    default:
      return sort_of_segments(q, task, x, y);
  }
}

}  // namespace

template <class T>
KeyArrays<T>::KeyArrays(const up::Queue& q, std::span<const std::byte> input)
    : q_(q), in_(q.upload(items_of<const T>(input))), keys_(q.allocate<T>(in_.size())) {}

template <class T>
Contender KeyArrays<T>::bind(const Task& task) {
  task_ = task;
  positions_ = q_.allocate<std::uint32_t>(task.ordering.writes_positions() ? task.output_count() : 0);
  const up::Buffer<T> x = in_.slice(0, task.count);
  const up::Buffer<T> y = keys_.slice(0, task.count);
  if (task.ordering.job != Job::sort || task.cut != Cut::none) {
    if constexpr (std::is_same_v<T, float>)
      return top_k_of_rows(q_, task, x, y.slice(0, positions_.size()), positions_);
    if constexpr (std::is_same_v<T, std::uint32_t>) return job_on_words(q_, task, x, y, positions_, median_);
  }
  return calling([q = q_, x, y] { up::sort(q, x, y); });
}

template <class T>
void KeyArrays<T>::collect(const std::function<void()>& run, std::size_t /*first*/, std::span<std::byte> result) {
  const std::size_t count = result.size() / task_.output_item_bytes();
  const std::span<T> keys = items_of<T>(result).first(task_.ordering.writes_keys() ? count : 0);
  const std::span<std::uint32_t> positions = items_of<std::uint32_t>(result.subspan(keys.size_bytes()));
  spoil(q_, keys_.slice(0, keys.size()));
  spoil(q_, positions_);
  run();
  if (task_.ordering.job == Job::nth_element) {
    keys.front() = median_.get();
  } else {
    q_.read(keys_.slice(0, keys.size()), keys);
    q_.read(positions_.slice(0, positions.size()), positions);
  }
}

template class KeyArrays<std::uint32_t>;
template class KeyArrays<std::uint64_t>;
template class KeyArrays<float>;

}  // namespace bench
