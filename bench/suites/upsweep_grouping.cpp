#include "suites/upsweep_grouping.hpp"

#include <cstdint>
#include <memory>

#include "host.hpp"
#include "suites/upsweep_spoil.hpp"

namespace bench {
namespace {

namespace up = upsweep;

using Floats = up::Buffer<float>;

template <class Segments>
Contender sum(const up::Queue& q, const Task& task, const Segments& segments, const Floats& y) {
  if (task.grouping.fold == Fold::exact_sum) return calling([=] { up::reduce(q, segments, y, up::exact_sum); });
  return calling([=] { up::reduce(q, segments, y); });
}

Contender by_index(const up::Queue& q, const Task& task, const Floats& x, const Floats& y) {
  const auto indices = q.upload(task.grouping.indices);
  if (task.width != 0) return sum(q, task, up::by_index(up::rows(x, task.width), indices), y);
  const auto bins = up::by_index(x, indices);
  if (task.is_scan()) return calling([=] { up::inclusive_scan(q, bins, y); });
  if (task.grouping.fold == Fold::max) return calling([=] { up::reduce(q, bins, y, up::max); });
  return sum(q, task, bins, y);
}

Contender group_by(const up::Queue& q, const Task& task, const Floats& x, const Floats& y) {
  const auto keys = q.allocate<std::uint32_t>(x.size());
  up::map(q, up::cast<std::uint32_t>(q.upload(task.grouping.indices)) * task.grouping.key_step(), keys);
  const auto keys_out = q.allocate<std::uint32_t>(y.size());
  spoil(q, keys_out);
  const auto groups = std::make_shared<up::Scalar<std::size_t>>();
  Contender ours = calling([=] { *groups = up::reduce(q, up::group_by(x, keys, keys_out), y); });
  ours.group_keys = [=] { return q.download(keys_out.slice(0, groups->get())); };
  return ours;
}

Contender by_ranges(const up::Queue& q, const Task& task, const Floats& x, const Floats& y) {
  const auto starts = q.allocate<std::uint32_t>(y.size());
  const auto stops = q.allocate<std::uint32_t>(y.size());
  up::map(q, up::iota<std::uint32_t>(y.size()) * static_cast<std::uint32_t>(task.range_step()), starts);
  up::map(q, starts + static_cast<std::uint32_t>(task.range_length()), stops);
  return calling([=] { up::reduce(q, up::by_ranges(x, starts, stops), y); });
}

template <class T>
Contender exact_sum(const up::Queue& q, const up::Buffer<T>& x, const up::Buffer<T>& y) {
  return calling([=] { up::reduce(q, x, y, up::exact_sum); });
}

// Only `float` has every job.

Contender grouped(const up::Queue& q, const Task& task, const Floats& x, const Floats& y) {
  switch (task.grouping.groups) {
    case Groups::rows:
      return calling([q, y, rows = up::rows(x, task.width)] { up::reduce(q, rows, y, up::exact_sum); });
    case Groups::windows:
      return by_ranges(q, task, x, y);
    case Groups::indices:
      return by_index(q, task, x, y);
    case Groups::keys:
      return group_by(q, task, x, y);
    default:
      return exact_sum(q, x, y);
  }
}

Contender grouped(const up::Queue& q, const Task& /*task*/, const up::Buffer<double>& x, const up::Buffer<double>& y) {
  return exact_sum(q, x, y);
}

Contender grouped(const up::Queue& q, const Task& task, const up::Buffer<std::int32_t>& x,
                  const up::Buffer<std::int32_t>& y) {
  return calling([q, y, bins = up::by_index(x, q.upload(task.grouping.indices))] { up::reduce(q, bins, y); });
}

}  // namespace

template <class T>
GroupedArrays<T>::GroupedArrays(const up::Queue& q, std::span<const std::byte> input)
    : q_(q), in_(q.upload(items_of<const T>(input))) {}

template <class T>
template <class Out>
up::Buffer<Out> GroupedArrays<T>::new_output(std::size_t count) {
  up::Buffer<Out> out = q_.allocate<Out>(count);
  collect_ = [this, out](const std::function<void()>& run, std::span<std::byte> result) {
    const std::span<Out> items = items_of<Out>(result);
    spoil(q_, out);
    run();
    q_.read(out.slice(0, items.size()), items);
  };
  return out;
}

template <class T>
Contender GroupedArrays<T>::bind(const Task& task) {
  const Grouping& grouping = task.grouping;
  if (grouping.fold == Fold::count) {
    const auto counts = new_output<std::uint32_t>(grouping.bins);
    return calling([q = q_, indices = q_.upload(grouping.indices), counts] { up::histogram(q, indices, counts); });
  }
  const std::size_t room = grouping.groups == Groups::keys ? grouping.bins : task.output_count();
  return grouped(q_, task, in_.slice(0, task.count), new_output<T>(room));
}

template <class T>
void GroupedArrays<T>::collect(const std::function<void()>& run, std::size_t /*first*/, std::span<std::byte> result) {
  collect_(run, result);
}

template class GroupedArrays<float>;
template class GroupedArrays<double>;
template class GroupedArrays<std::int32_t>;

}  // namespace bench
