#include "answers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <vector>

#include "blocks.hpp"
#include "input.hpp"
#include "polynomial.hpp"

namespace bench {
namespace {

template <class W>
void scan_whole(std::span<const typename W::Item> in, std::span<typename W::Output> out) {
  using A = std::conditional_t<std::is_same_v<typename W::Item, upsweep::half>, float, typename W::Output>;
  const auto item = [in](std::size_t i) -> A { return loaded<W>(in[i]); };
  const auto combine = [](const A& first, const A& second) -> A {
    if constexpr (W::kAffine) {
      return {first.scale * second.scale, first.shift * second.scale + second.shift};
    } else {
      return static_cast<A>(first + second);
    }
  };
  scan_in_blocks(in.size(), item, combine, [out](std::size_t i, const A& prefix) { out[i] = prefix; });
}

void scan_backwards(std::span<const float> in, std::span<float> out) {
  const std::size_t last = in.size() - 1;
  scan_in_blocks(
      in.size(), [=](std::size_t i) { return in[last - i]; }, reference::plus,
      [=](std::size_t i, float prefix) { out[last - i] = prefix; });
}

/// Scans every whole row or column. Several side by side make one item, which spreads the cost of the reference's
/// bookkeeping, and uses the whole of each cache line of a column.
void scan_lines(const Task& task, std::span<const float> in, std::span<float> out) {
  constexpr std::size_t kAbreast = 16;
  using Items = std::array<float, kAbreast>;
  const auto add = [](Items sums, const Items& items) {
    for (std::size_t k = 0; k < kAbreast; ++k) sums[k] += items[k];
    return sums;
  };

  const bool are_rows = task.cut == Cut::rows;
  const std::size_t height = in.size() / task.width;
  const std::size_t lines = are_rows ? height : task.width;
  const std::size_t length = are_rows ? task.width : height;
  const std::size_t line_step = are_rows ? task.width : 1;
  const std::size_t item_step = are_rows ? 1 : task.width;

  const auto scan_from = [&](std::size_t line) {
    const std::size_t abreast = std::min(kAbreast, lines - line);
    const auto index = [=](std::size_t k, std::size_t i) { return (line + k) * line_step + i * item_step; };
    const auto get = [=](std::size_t i) {
      Items items = {};
      for (std::size_t k = 0; k < abreast; ++k) items[k] = in[index(k, i)];
      return items;
    };
    scan_in_blocks(length, get, add, [=](std::size_t i, const Items& prefixes) {
      for (std::size_t k = 0; k < abreast; ++k) out[index(k, i)] = prefixes[k];
    });
  };
  const std::size_t strips = (lines + kAbreast - 1) / kAbreast;
  if (strips < host_threads() && length > kBlockItems) {
    for (std::size_t strip = 0; strip < strips; ++strip) scan_from(strip * kAbreast);  // each on all cores
  } else {
    for_each_index(strips, kBlockItems / length + 1, [&](std::size_t strip) { scan_from(strip * kAbreast); });
  }
}

/// Scans each segment by offsets or keys as an array of its own.
void scan_segments(const Task& task, std::span<const float> in, std::span<float> out) {
  const std::size_t segments = task.segments();
  for_each_index(segments, kBlockItems * segments / task.count + 1, [&](std::size_t segment) {
    const std::size_t start = task.start_of(segment);
    const auto items = in.subspan(start, task.start_of(segment + 1) - start);
    if (items.size() <= kBlockItems) {
      std::ranges::copy(reference::inclusive_scan(items), &out[start]);
    } else {
      scan_in_blocks(
          items.size(), [=](std::size_t i) { return items[i]; }, reference::plus,
          [=](std::size_t i, float prefix) { out[start + i] = prefix; });
    }
  });
}

float dot(std::span<const float> x, std::span<const float> y) {
  const auto product = [x, y](std::size_t i) { return x[i] * y[i]; };
  // A last, partial block has no total of its own in the tree order: its parts join the prefix one by one.
  const std::size_t whole = x.size() - x.size() % kBlockItems;
  const float prefix = reference::reduce(block_totals(whole, product, reference::plus));
  return reference::reduce(tabulate(whole, x.size(), product), reference::plus, prefix);
}

void keep_positives(std::span<const float> in, std::span<float> out) {
  const std::vector<std::size_t> starts = positives_before_blocks(in);
  for_each_block(in.size(), [&](std::size_t begin, std::size_t end) {
    std::ranges::copy_if(in.subspan(begin, end - begin), out.subspan(starts[begin / kBlockItems]).begin(),
                         [](float item) { return item > 0; });
  });
}

template <class F>
void map(std::span<const float> in, std::span<float> out, F f) {
  for_each_block(in.size(), [=](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) out[i] = f(in[i]);
  });
}

/// Otherwise the answers for the whole input begin with those for any shorter task.
bool count_matters(const Task& task) {
  return task.cut == Cut::offsets || task.cut == Cut::keys || task.algorithm == Algorithm::reverse ||
         task.algorithm == Algorithm::argmax || task.algorithm == Algorithm::dot;
}

void work_out(const Task& task, std::span<const std::byte> input, std::span<std::byte> answers) {
  const auto in = items_of<const float>(input);
  const auto out = items_of<float>(answers);
  if (task.cut == Cut::offsets || task.cut == Cut::keys) {
    scan_segments(task, in, out);
  } else if (task.cut != Cut::none) {
    scan_lines(task, in, out);
  } else if (task.is_polynomial()) {
    visit_polynomial(task, [&](auto f) { map(in, out, f); });
  } else if (task.algorithm == Algorithm::exp) {
    map(in, out, [](float item) { return std::exp(item); });
  } else if (task.algorithm == Algorithm::copy_if) {
    keep_positives(in, out);
  } else if (task.algorithm == Algorithm::argmax) {
    out[0] = in[first_greatest(in.first(task.count))];
  } else if (task.algorithm == Algorithm::dot) {
    out[0] = dot(in.first(task.count / 2), in.subspan(task.count / 2));
  } else if (task.algorithm == Algorithm::reverse) {
    scan_backwards(in.first(task.count), out);
  } else {
    visit_stored(task, [&]<class W>(W) {
      using Scanned = std::conditional_t<std::is_same_v<W, WideningScan>, W, Scan<typename W::Item, W::kFused>>;
      scan_whole<Scanned>(items_of<const typename W::Item>(input).subspan(task.in_offset),
                          items_of<typename W::Output>(answers));
    });
  }
}

}  // namespace

void Answers::load(std::span<const std::byte> input) {
  input_ = input;
  question_.reset();
}

std::span<const std::byte> Answers::of(const Task& task) {
  const Question question(task.algorithm, task.in_offset, task.is_ragged() ? Cut::keys : task.cut, task.width,
                          count_matters(task) ? task.count : 0);
  if (question_ != question) {
    question_.reset();
    work_out(task, input_, array_.bytes());
    question_ = question;
  }
  return array_.bytes();
}

std::size_t first_greatest(std::span<const float> items) {
  std::vector<std::size_t> winners(block_count(items.size()));
  for_each_block(items.size(), [&](std::size_t begin, std::size_t end) {
    const auto winner = std::ranges::max_element(items.subspan(begin, end - begin));
    winners[begin / kBlockItems] = static_cast<std::size_t>(&*winner - items.data());
  });
  return std::ranges::max(winners, {}, [items](std::size_t i) { return items[i]; });
}

}  // namespace bench
