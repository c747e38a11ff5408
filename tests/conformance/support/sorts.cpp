#include "sorts.hpp"

#include <span>

namespace conformance {
namespace {

Sizes places(const Segments& segments, std::size_t segment) {
  return tabulate(segments.length(segment), [&](std::size_t i) { return segments.place(segment, i); });
}

/// Lays out `answer(places of a segment)` for each, as the segments of the output.
Sizes for_each_segment(const Segments& in, const Segments& out, const std::function<Sizes(const Sizes&)>& answer) {
  Sizes results(out.size());
  for (std::size_t s = 0; s < in.count(); ++s) {
    const Sizes part = answer(places(in, s));
    for (std::size_t i = 0; i < part.size(); ++i) results[out.place(s, i)] = part[i];
  }
  return results;
}

}  // namespace

Sizes sorted_positions(const Segments& segments, const Before& before) {
  return for_each_segment(segments, segments,
                          [&](const Sizes& line) { return reference::argsort(line, up::compare(std::cref(before))); });
}

Sizes sorted_sources(const Segments& segments, const Before& before) {
  return for_each_segment(segments, segments,
                          [&](const Sizes& line) { return reference::sort(line, up::compare(std::cref(before))); });
}

Sizes top_sources(const Segments& lines, std::size_t k, const Before& before) {
  return for_each_segment(lines, lines.shortened(k),
                          [&](const Sizes& line) { return reference::top_k(line, k, up::compare(std::cref(before))); });
}

Sizes merged_sources(std::size_t count, std::size_t split, const Before& before) {
  const Sizes all = places(whole(count), 0);
  return reference::merge(std::span(all).first(split), std::span(all).subspan(split), up::compare(std::cref(before)));
}

std::pair<Sizes, std::size_t> parted_sources(std::size_t count, const std::function<bool(std::size_t)>& passes) {
  return reference::partition(places(whole(count), 0), passes);
}

Sizes two_runs(std::size_t count, std::size_t split, const Before& before) {
  return sorted_sources(Segments::by_offsets({split, count - split}), before);
}

testing::AssertionResult is_permutation(const std::vector<U32>& places) {
  std::vector<bool> is_taken(places.size());
  for (const U32 place : places) {
    if (place >= places.size() || is_taken[place])
      return testing::AssertionFailure() << "item " << place << " is repeated, or is none of the input's";
    is_taken[place] = true;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult gives_positions(const up::Queue& q, const Sizes& want,
                                         const std::function<void(const up::Buffer<U32>&)>& call) {
  const Guarded<U32> y(q, want.size());
  call(y.buffer());
  return y.holds(converted<U32>(want));
}

}  // namespace conformance
