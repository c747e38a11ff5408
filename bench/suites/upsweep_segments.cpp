#include "suites/upsweep_segments.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace bench {
namespace {

namespace up = upsweep;

template <class Segments>
Contender sum(const up::Queue& q, const Task& task, const Segments& segments, const up::Buffer<float>& y) {
  if (task.primitive() == Primitive::reduce) return calling([=] { up::reduce(q, segments, y); });
  return calling([=] { up::inclusive_scan(q, segments, y); });
}

Contender reduce_by_key(const up::Queue& q, const Task& task, const up::Buffer<float>& x, const up::Buffer<float>& y) {
  const auto keys = q.upload(task.ragged.keys);
  const auto run_keys = q.upload(std::vector<std::int32_t>(task.segments(), -1));
  const auto runs = std::make_shared<up::Scalar<std::size_t>>();
  Contender contender = calling([=] { *runs = up::reduce(q, up::by_key(x, keys, run_keys), y); });
  contender.run_keys = [=] { return q.download(run_keys.slice(0, runs->get())); };
  return contender;
}

}  // namespace

Contender segmented_call(const up::Queue& q, const Task& task, const up::Buffer<float>& x, const up::Buffer<float>& y) {
  if (task.primitive() == Primitive::map) {
    const auto subtract = [&](const auto& spread) { return calling([q, y, in = x - spread] { up::map(q, in, y); }); };
    const up::Buffer<float> values = x.slice(0, task.segments());
    if (task.cut == Cut::rows) return subtract(up::per_row(values, task.width));
    return subtract(up::per_segment(values, q.upload(task.ragged.offsets), x.size()));
  }
  if (task.writes_keys()) return reduce_by_key(q, task, x, y);
  if (task.cut == Cut::keys) return sum(q, task, up::by_key(x, q.upload(task.ragged.keys)), y);
  if (task.cut == Cut::offsets) return sum(q, task, up::by_offsets(x, q.upload(task.offsets<std::uint32_t>())), y);
  return sum(q, task, task.cut == Cut::rows ? up::rows(x, task.width) : up::columns(x, task.width), y);
}

}  // namespace bench
