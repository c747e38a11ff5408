// The segment of an item, for the lazy inputs.

#include <fmt/core.h>

#include <algorithm>
#include <upsweep/ragged.hpp>

#include "compose/offsets.hpp"
#include "compose/search.hpp"

namespace upsweep::detail {
namespace {

/// Each item checks its share of the offsets. They do without the last, which an exclusive scan does not read.
void check_share(Trace& trace, const Items& offsets, Index item, std::size_t items) {
  const std::size_t shares = std::max<std::size_t>(items, 2) - 1;
  const auto check = [&](Index at) {
    const Index previous = offset_at(trace, offsets, at - (at != constant<0U>));
    check_offset(trace, offsets.count - 1, items, at, offset_at(trace, offsets, at), previous);
    return at + shares;
  };
  loop(item, [&](Index at) { return at < offsets.count; }, check);
}

}  // namespace

Ref record_segment_of(const LazyOffsets& offsets, Ref index, std::size_t items, std::size_t segments) {
  Trace& trace = Trace::current();
  if (offsets.count == 0) trace.fail(Errc::invalid_argument, kNoOffsets);
  if (segments != offsets.count - 1) {
    trace.fail(
        Errc::invalid_argument,
        fmt::format("the sizes differ: per_segment has {} values and {} offsets; give one more offset than values",
                    segments, offsets.count));
  }
  const Index item(index);
  const auto load = [&](Trace& /*trace*/) { return Refs({offsets.load(offsets.context)}, trace.memory()); };
  check_share(trace, {offsets.count, 0, load}, item, items);
  const auto has_begun = [&] { return Index(offsets.load(offsets.context)) <= item; };
  return (partition_point(offsets.count, has_begun) - constant<1U>).ref();
}

}  // namespace upsweep::detail
