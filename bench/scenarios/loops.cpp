// Everyday work for which a user already has a serial loop. Floats are small whole numbers, so that neither the order
// of a sum nor a fused multiply-add shows.

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>

#include "scenarios/loops_serial.hpp"
#include "scenarios/race.hpp"

namespace bench {
namespace {

/// Its lines have 40 bytes on average.
Twins<U8> text_of(const up::Queue& q, std::size_t bytes) {
  const auto letter = [](auto i) { return up::select(scrambled(i) % 40U == 0, U32{'\n'}, 'a' + scrambled(i) % 26U); };
  return Twins<U8>::input(q, tabulated<U8>(q, bytes, letter));
}

enum class Lengths : std::uint8_t {
  one,
  few,     ///< From 1 to 8.
  pareto,  ///< At least 4, with the shape 1.2, and at most 2^20.
};

std::vector<U32> offsets_of(Lengths lengths, std::size_t items) {
  std::mt19937 random;
  const auto draw = [&]() -> double {
    if (lengths != Lengths::pareto) return lengths == Lengths::one ? 1 : 1 + static_cast<U32>(random() % 8);
    return std::min(4 * std::pow(1 - std::generate_canonical<double, 32>(random), -1 / 1.2), 0x1p20);
  };
  std::vector<U32> offsets = {0};
  while (offsets.back() < items)
    offsets.push_back(static_cast<U32>(std::min(offsets.back() + static_cast<std::size_t>(draw()), items)));
  return offsets;
}

Trial histogram(const up::Queue& q, std::size_t bytes, std::size_t bins) {
  const auto indices = numbers_below(q, bytes / 4, bins);
  const auto counts = Twins<U32>::output(q, bins);
  const auto ours = [=] {
    up::fill(q, counts.buffer, 0);
    up::for_each(q, indices.buffer, [&](auto index) { up::atomic_add(counts.buffer, index, 1); });
  };
  const auto serial = [=] {
    std::ranges::fill(counts.twin, 0);
    serial::histogram(indices.twin, counts.twin);
  };
  return race(q, bytes, ours, serial, counts);
}

/// It keeps half of them.
Trial copy_bytes(const up::Queue& q, std::size_t bytes) {
  const auto x = Twins<U8>::input(q, tabulated<U8>(q, bytes, [](auto i) { return scrambled(i) >> 24U; }));
  const auto y = Twins<U8>::output(q, bytes);
  const auto ours = [=] { return up::copy_if(q, x.buffer, y.buffer, [](auto byte) { return byte < 128; }); };
  const auto serial = [=] {
    const std::size_t count = serial::copy_bytes_below(x.twin, 128, y.twin);
    if (count < bytes) y.twin[count] = 0;
    return count;
  };
  return race(q, bytes + bytes / 2, ours, serial, y);
}

Trial find_newlines(const up::Queue& q, std::size_t bytes) {
  const auto text = text_of(q, bytes);
  const auto positions = Twins<U32>::output(q, serial::count_newlines(text.twin));
  const auto ours = [=] {
    return up::copy_if(q, up::iota<U32>(bytes), positions.buffer, [&](auto i) { return text.buffer[i] == '\n'; });
  };
  const auto serial = [=] { return serial::find_newlines(text.twin, positions.twin); };
  return race(q, bytes + positions.twin.size_bytes(), ours, serial, positions);
}

Trial count_newlines(const up::Queue& q, std::size_t bytes) {
  const auto text = text_of(q, bytes);
  return race(
      q, bytes, [=] { return up::reduce(q, text.buffer == '\n'); }, [=] { return serial::count_newlines(text.twin); });
}

Trial argmax(const up::Queue& q, std::size_t bytes) {
  const auto x = Twins<float>::input(q, random_floats(q, bytes / 4));
  Trial trial = race(q, bytes, [=] { static_cast<void>(up::argmax(q, x.buffer)); }, [=] { serial::argmax(x.twin); });
  trial.check = [=] {
    return difference_of(q, q.upload<std::size_t>({up::argmax(q, x.buffer).get().index}), {serial::argmax(x.twin)});
  };
  return trial;
}

Trial by_offsets(const up::Queue& q, std::size_t bytes, Lengths lengths, bool scans) {
  const auto x = whole_floats(q, bytes / 4);
  const auto offsets = Twins<U32>::input(q, offsets_of(lengths, bytes / 4));
  const auto y = Twins<float>::output(q, scans ? x.twin.size() : offsets.twin.size() - 1);
  const auto ours = [=] {
    const auto segments = up::by_offsets(x.buffer, offsets.buffer);
    scans ? up::inclusive_scan(q, segments, y.buffer) : up::reduce(q, segments, y.buffer);
  };
  const auto serial = [=] { (scans ? serial::scan_segments : serial::sum_segments)(x.twin, offsets.twin, y.twin); };
  return race(q, bytes + offsets.twin.size_bytes() + y.twin.size_bytes(), ours, serial, y);
}

Trial by_key(const up::Queue& q, std::size_t bytes, Lengths lengths, bool scans) {
  const std::size_t count = bytes / 8;
  const auto x = whole_floats(q, count);
  const std::vector<U32> offsets = offsets_of(lengths, count);
  std::vector<U32> runs(count);
  for (U32 run = 0; run + 1 < offsets.size(); ++run)
    std::fill(runs.begin() + offsets[run], runs.begin() + offsets[run + 1], run);
  const auto keys = Twins<U32>::input(q, runs);
  const auto y = Twins<float>::output(q, scans ? count : offsets.size() - 1);
  if (scans) {
    const auto ours = [=] { up::inclusive_scan(q, up::by_key(x.buffer, keys.buffer), y.buffer); };
    const auto serial = [=] { serial::scan_runs(x.twin, keys.twin, y.twin); };
    return race(q, 12 * count, ours, serial, y);
  }
  const auto run_keys = Twins<U32>::output(q, y.twin.size());
  const auto ours = [=] { return up::reduce(q, up::by_key(x.buffer, keys.buffer, run_keys.buffer), y.buffer); };
  const auto serial = [=] { return serial::sum_runs(x.twin, keys.twin, y.twin, run_keys.twin); };
  return race(q, 8 * (count + y.twin.size()), ours, serial, y, run_keys);
}

Trial smooth(const up::Queue& q, std::size_t bytes) {
  const auto x = whole_floats(q, bytes / 4);
  const auto y = Twins<float>::output(q, x.twin.size());
  const auto ours = [=] {
    up::map(q, up::iota(y.twin.size()), y.buffer,
            [&](auto i) { return 0.5F * x.buffer[i] + 0.25F * (x.buffer.at_or(i - 1, 0) + x.buffer.at_or(i + 1, 0)); });
  };
  const auto serial = [=] { serial::smooth(x.twin, y.twin); };
  return race(q, 2 * bytes, ours, serial, y);
}

Trial laplacian(const up::Queue& q, std::size_t bytes) {
  const std::size_t width = std::min<std::size_t>(1000, bytes / 4);
  const auto x = whole_floats(q, bytes / 4 / width * width);
  const auto y = Twins<float>::output(q, x.twin.size());
  const auto ours = [=] {
    up::map(q, up::iota(y.twin.size()), y.buffer, [&](auto i) {
      const auto at = [&](auto index) { return x.buffer.at_or(index, 0); };
      const auto left = up::select(i % width > 0, at(i - 1), 0);
      const auto right = up::select(i % width + 1 < width, at(i + 1), 0);
      return at(i - width) + at(i + width) + left + right - 4 * x.buffer[i];
    });
  };
  const auto serial = [=] { serial::laplacian(x.twin, width, y.twin); };
  return race(q, 2 * x.twin.size_bytes(), ours, serial, y);
}

/// One item in 4096 takes 10,000 steps, and the others take one.
Trial divergent(const up::Queue& q, std::size_t bytes) {
  const auto length = [](auto i) { return up::select(scrambled(i) % 4096U == 0, 10'000U, 1U); };
  const auto steps = Twins<U32>::input(q, tabulated<U32>(q, bytes / 4, length));
  const auto states = Twins<U32>::output(q, bytes / 4);
  const auto ours = [=] {
    up::map(q, up::zip(up::iota<U32>(bytes / 4), steps.buffer), states.buffer, [](auto start) {
      const auto goes_on = [](auto /*state*/, auto left) { return left != 0; };
      const auto step = [](auto state, auto left) { return std::tuple(state * 1664525U + 1013904223U, left - 1); };
      return std::get<0>(up::loop(start, goes_on, step));
    });
  };
  const auto serial = [=] { serial::advance(steps.twin, states.twin); };
  return race(q, 2 * bytes, ours, serial, states);
}

/// Its degrees are Pareto lengths, and its edges lead anywhere.
struct Graph {
  Graph(const up::Queue& q, std::size_t edges)
      : offsets(Twins<U32>::input(q, offsets_of(Lengths::pareto, edges))),
        vertices(offsets.twin.size() - 1),
        neighbours(numbers_below(q, edges, vertices)) {}

  [[nodiscard]] serial::Graph twin() const { return {offsets.twin, neighbours.twin}; }

  Twins<U32> offsets;
  std::size_t vertices;
  Twins<U32> neighbours;
};

/// The frontier is every other vertex.
Trial search_step(const up::Queue& q, std::size_t bytes) {
  const Graph graph(q, bytes / 4);
  const auto frontier = Twins<U32>::input(q, tabulated<U32>(q, (graph.vertices + 1) / 2, [](auto i) { return 2 * i; }));
  const auto levels = Twins<std::int32_t>::output(q, graph.vertices);
  const auto ours = [=] {
    up::fill(q, levels.buffer, -1);
    up::for_each(q, frontier.buffer, [&](auto vertex) {
      const auto end = graph.offsets.buffer[vertex + 1];
      const auto visit = [&](auto edge) {
        const auto next = graph.neighbours.buffer[edge];
        up::store(levels.buffer, next, 1, levels.buffer[next] < 0);
        return edge + 1;
      };
      up::loop(graph.offsets.buffer[vertex], [&](auto edge) { return edge < end; }, visit);
    });
  };
  const auto serial = [=] {
    std::ranges::fill(levels.twin, -1);
    serial::visit_neighbours(graph.twin(), frontier.twin, 1, levels.twin);
  };
  return race(q, bytes / 2 + 10 * graph.vertices, ours, serial, levels);
}

Trial pagerank(const up::Queue& q, std::size_t bytes) {
  constexpr float kBase = 0.25F;
  constexpr float kDamping = 0.75F;
  const Graph graph(q, bytes / 4);
  const auto shares = whole_floats(q, graph.vertices);
  const auto ranks = Twins<float>::output(q, graph.vertices);
  const auto ours = [=] {
    const auto incoming = up::transform(graph.neighbours.buffer, [&](auto from) { return shares.buffer[from]; });
    up::reduce(q, up::by_offsets(incoming, graph.offsets.buffer),
               up::sink([&](auto vertex, auto sum) { up::store(ranks.buffer, vertex, kBase + kDamping * sum); }));
  };
  const auto serial = [=] { serial::pagerank(graph.twin(), shares.twin, kBase, kDamping, ranks.twin); };
  return race(q, bytes + 12 * graph.vertices, ours, serial, ranks);
}

Trial recurrence(const up::Queue& q, std::size_t bytes, std::size_t most_width) {
  const std::size_t width = std::min(most_width, bytes / 8);
  const std::size_t count = bytes / 8 / width * width;
  const auto a = Twins<float>::input(q, tabulated<float>(q, count, [](auto i) { return scrambled(i) % 64U != 0; }));
  const auto b = whole_floats(q, count);
  const auto y = Twins<float>::output(q, count);
  const auto ours = [=] {
    up::inclusive_scan(q, up::columns(up::zip(a.buffer, b.buffer), width), up::zip(up::discard, y.buffer), kCompose);
  };
  const auto serial = [=] { serial::recur(a.twin, b.twin, width, y.twin); };
  return race(q, 12 * count, ours, serial, y);
}

}  // namespace

std::vector<Scenario> loop_scenarios() {
  return {scenario("loop/histogram/4", histogram, 4U),
          scenario("loop/histogram/256", histogram, 256U),
          scenario("loop/histogram/65536", histogram, 65536U),
          scenario("loop/copy_if/bytes", copy_bytes),
          scenario("loop/copy_if/newlines", find_newlines),
          scenario("loop/count", count_newlines),
          scenario("loop/argmax", argmax),
          scenario("loop/offsets/reduce/1", by_offsets, Lengths::one, false),
          scenario("loop/offsets/reduce/few", by_offsets, Lengths::few, false),
          scenario("loop/offsets/reduce/pareto", by_offsets, Lengths::pareto, false),
          scenario("loop/offsets/scan/1", by_offsets, Lengths::one, true),
          scenario("loop/offsets/scan/few", by_offsets, Lengths::few, true),
          scenario("loop/keys/reduce/few", by_key, Lengths::few, false),
          scenario("loop/keys/reduce/pareto", by_key, Lengths::pareto, false),
          scenario("loop/keys/scan/pareto", by_key, Lengths::pareto, true),
          scenario("loop/stencil/line", smooth),
          scenario("loop/stencil/grid", laplacian),
          scenario("loop/divergent", divergent),
          scenario("loop/bfs", search_step),
          scenario("loop/pagerank", pagerank),
          scenario("loop/recurrence/16", recurrence, 16U),
          scenario("loop/recurrence/1024", recurrence, 1024U)};
}

}  // namespace bench
