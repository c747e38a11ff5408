// The calls of the programs in examples/jobs, as those write them. A scan or sort that is in place there has an output
// of its own here, so that each call meets the same input.

#include <cmath>
#include <string_view>
#include <tuple>

#include "scenarios/jobs_serial.hpp"
#include "scenarios/race.hpp"

namespace bench {
namespace serial {

UPSWEEP_STRUCT(Particle, x, y, mass);    // NOLINT(misc-use-internal-linkage)
UPSWEEP_STRUCT(Spark, x, y, spent, id);  // NOLINT(misc-use-internal-linkage)

}  // namespace serial
namespace {

using serial::kCells;
using serial::kRadius;
using serial::kSide;
using serial::Particle;
using serial::Spark;
using serial::State;

template <class T, class F>
Twins<T> input_of(const up::Queue& q, std::size_t count, const F& item) {
  return Twins<T>::input(q, tabulated<T>(q, std::max<std::size_t>(count, 1), item));
}

Twins<float> fractions(const up::Queue& q, std::size_t count) {
  return input_of<float>(q, count, [](auto i) { return fraction(i); });
}

Twins<Particle> particles_of(const up::Queue& q, std::size_t bytes) {
  return input_of<Particle>(q, bytes / sizeof(Particle), [](auto i) {
    return up::make<Particle>(fraction(3 * i), fraction(3 * i + 1), fraction(3 * i + 2));
  });
}

constexpr auto kCellOf = [](auto p) { return up::cast<int>(p.y * kSide) * kSide + up::cast<int>(p.x * kSide); };

Trial count_cells(const up::Queue& q, std::size_t bytes) {
  const auto particles = particles_of(q, bytes);
  const auto counts = Twins<int>::output(q, kCells);
  const auto ours = [=] { up::histogram(q, up::transform(particles.buffer, kCellOf), counts.buffer); };
  return race(q, bytes, ours, [=] { serial::count_cells(particles.twin, counts.twin); }, counts);
}

Trial weigh_cells(const up::Queue& q, std::size_t bytes) {
  const auto particles = particles_of(q, bytes);
  const auto masses = Twins<float>::output(q, kCells);
  const auto ours = [=] {
    const auto terms = up::transform(particles.buffer, [](auto p) { return p.mass; });
    up::reduce(q, up::by_index(terms, up::transform(particles.buffer, kCellOf)), masses.buffer, up::exact_sum);
  };
  return race(q, bytes, ours, [=] { serial::weigh_cells(particles.twin, masses.twin); }, masses);
}

Trial sort_by_cell(const up::Queue& q, std::size_t bytes) {
  const auto particles = particles_of(q, bytes);
  const auto binned = Twins<Particle>::output(q, particles.twin.size());
  const auto ours = [=] { up::sort(q, particles.buffer, binned.buffer, kCellOf); };
  return race(q, 2 * bytes, ours, [=] { serial::sort_by_cell(particles.twin, binned.twin); }, binned);
}

/// Its table of sums has about so many bytes.
struct Image {
  Image(const up::Queue& q, std::size_t bytes)
      : width(std::min<std::size_t>(4000, bytes / 4)),
        size(bytes / 4 / width * width),
        pixels(input_of<U8>(q, size, [](auto i) { return scrambled(i) >> 24U; })) {}

  [[nodiscard]] Twins<U32> sums(const up::Queue& q, bool down_columns_too) const {
    const auto table = q.allocate<U32>(size);
    up::inclusive_scan(q, up::rows(pixels.buffer, width), table);
    if (down_columns_too) up::inclusive_scan(q, up::columns(table, width), table);
    return Twins<U32>::input(q, table);
  }

  std::size_t width;
  std::size_t size;
  Twins<U8> pixels;
};

Trial scan_rows(const up::Queue& q, std::size_t bytes) {
  const Image image(q, bytes);
  const auto table = Twins<U32>::output(q, image.size);
  const auto ours = [=] { up::inclusive_scan(q, up::rows(image.pixels.buffer, image.width), table.buffer); };
  return race(q, 5 * image.size, ours, [=] { serial::scan_rows(image.pixels.twin, image.width, table.twin); }, table);
}

Trial scan_columns(const up::Queue& q, std::size_t bytes) {
  const Image image(q, bytes);
  const std::size_t width = image.width;
  const auto sums = image.sums(q, false);
  const auto table = Twins<U32>::output(q, image.size);
  const auto ours = [=] { up::inclusive_scan(q, up::columns(sums.buffer, width), table.buffer); };
  return race(q, 8 * image.size, ours, [=] { serial::scan_columns(sums.twin, width, table.twin); }, table);
}

Trial blur(const up::Queue& q, std::size_t bytes) {
  const Image image(q, bytes);
  const auto width = static_cast<int>(image.width);
  const auto height = static_cast<int>(image.size / image.width);
  const auto table = image.sums(q, true);
  const auto blurred = Twins<U8>::output(q, image.size);
  const auto ours = [=] {
    const auto sum_to = [&](auto row, auto column) {
      return up::select(column < 0, 0, table.buffer.at_or(row * width + column, 0));
    };
    const auto pixels = up::zip(up::row_index<int>(height, width), up::column_index<int>(height, width));
    up::map(q, pixels, blurred.buffer, [&](auto row, auto column) {
      const auto top = up::max(row - kRadius - 1, -1);
      const auto left = up::max(column - kRadius - 1, -1);
      const auto bottom = up::min(row + kRadius, height - 1);
      const auto right = up::min(column + kRadius, width - 1);
      const auto sum = sum_to(bottom, right) - sum_to(top, right) - sum_to(bottom, left) + sum_to(top, left);
      return sum / ((bottom - top) * (right - left));
    });
  };
  return race(q, 5 * image.size, ours, [=] { serial::blur(table.twin, width, blurred.twin); }, blurred);
}

/// Coordinates have few bits, so that a fused multiply-add does not show.
Trial compact(const up::Queue& q, std::size_t bytes) {
  const auto sparks = input_of<Spark>(q, bytes / sizeof(Spark), [](auto i) {
    const auto coordinate = [](auto index) { return up::cast<float>(scrambled(index) >> 22U) * 0x1p-10F; };
    return up::make<Spark>(coordinate(3 * i), coordinate(3 * i + 1), scrambled(3 * i + 2) % 5U == 0, i);
  });
  const auto survivors = Twins<Spark>::output(q, sparks.twin.size());
  const auto ours = [=] {
    return up::copy_if(q, sparks.buffer, survivors.buffer,
                       [](auto p) { return !p.spent && p.x * p.x + p.y * p.y < 1; });
  };
  const auto serial = [=] { return serial::compact(sparks.twin, survivors.twin); };
  const auto alike = [](Spark a, Spark b) { return a.x == b.x && a.y == b.y && a.spent == b.spent && a.id == b.id; };
  return race(q, bytes + serial() * sizeof(Spark), ours, serial, loosely(survivors, alike));
}

/// Each call goes on from the last, so the diagonal is 2: with the example's 3, the residual would soon be subnormal.
Trial conjugate_gradients(const up::Queue& q, std::size_t bytes) {
  const std::size_t n = bytes / 16;
  const auto afresh = [=] {
    const auto vector = [&] { return Twins<float>::output(q, n); };
    const auto xs = vector(), rs = vector(), ps = vector(), aps = vector();  // NOLINT(readability-isolate-declaration)
    const std::vector<float> b = q.download(tabulated<float>(q, n, [](auto i) { return random_float(i); }));
    for (const Twins<float>& start : {rs, ps}) {
      q.write(start.buffer, b);
      std::ranges::copy(b, start.twin.begin());
    }
    const auto rr = std::make_shared<up::Scalar<float>>(up::reduce(q, rs.buffer * rs.buffer));
    const auto ours = [q, n, rr, x = xs.buffer, r = rs.buffer, p = ps.buffer, ap = aps.buffer] {
      up::map(q, up::iota(n), ap, [&](auto i) { return 2 * p[i] - p.at_or(i - 1, 0) - p.at_or(i + 1, 0); });
      const auto alpha = *rr / up::reduce(q, p * ap);
      up::map(q, up::zip(x + alpha * p, r - alpha * ap), up::zip(x, r));
      const auto next_rr = up::reduce(q, r * r);
      up::map(q, r + next_rr / *rr * p, p);
      *rr = next_rr;
    };
    const auto serial = [=, square = std::make_shared<float>(rr->get())] {
      *square = serial::conjugate_gradients(*square, xs.twin, rs.twin, ps.twin, aps.twin);
    };
    return race(q, 44 * n, ours, serial, nearly(xs, 1e-4F, 1), nearly(rs, 1e-4F, 1), nearly(ps, 1e-4F, 1));
  };
  Trial trial = afresh();
  trial.check = [=] { return afresh().check(); };
  return trial;
}

Twins<char> json_of(const up::Queue& q, std::size_t bytes) {
  const auto record = q.upload(std::string_view(R"({"a[": [1, {"b\"]": "\\"}, "}\\\"{"], "c": [[], {}]}, )"));
  return input_of<char>(q, bytes, [&](auto i) { return record[i % record.size()]; });
}

constexpr int table(State from_outside, State from_inside, State from_escaped) {
  return from_outside | from_inside << 2 | from_escaped << 4;
}

auto follow(const auto& moves, auto state) { return moves >> 2 * state & 3; }

void scan_states(const up::Queue& q, const up::Buffer<char>& text, const up::Buffer<U8>& states) {
  using enum State;
  const auto moves =
      up::select(text == '"', table(inside, outside, inside),
                 up::select(text == '\\', table(outside, escaped, inside), table(outside, inside, inside)));
  up::inclusive_scan(q, moves, states, [](auto first, auto second) {
    const auto both = [&](State state) { return follow(second, follow(first, state)); };
    return both(State::outside) | both(State::inside) << 2 | both(State::escaped) << 4;
  });
}

Trial lex(const up::Queue& q, std::size_t bytes) {
  const auto text = json_of(q, bytes);
  const auto states = Twins<U8>::output(q, bytes);
  return race(
      q, 2 * bytes, [=] { scan_states(q, text.buffer, states.buffer); }, [=] { serial::lex(text.twin, states.twin); },
      loosely(states, [](U8 moves, U8 state) { return follow(moves, State::outside) == state; }));
}

Trial bracket_depths(const up::Queue& q, std::size_t bytes) {
  const auto json = json_of(q, bytes / 2);
  const auto scanned = q.allocate<U8>(bytes / 2);
  scan_states(q, json.buffer, scanned);
  const auto states = Twins<U8>::input(q, scanned);
  const auto depths = Twins<int>::output(q, bytes / 2);
  const auto ours = [=, text = json.buffer] {
    const auto step = (text == '[' || text == '{') - (text == ']' || text == '}');
    up::inclusive_scan(q, up::select(follow(states.buffer, State::outside) == State::outside, step, 0), depths.buffer);
  };
  return race(q, 3 * bytes, ours, [=] { serial::bracket_depths(json.twin, states.twin, depths.twin); }, depths);
}

Trial moving_average(const up::Queue& q, std::size_t bytes, float alpha) {
  const auto x = fractions(q, bytes / 4);
  const auto y = Twins<float>::output(q, bytes / 4);
  const auto ours = [=] {
    const auto smooth = up::transform(x.buffer, [alpha](auto item) { return std::tuple(1 - alpha, alpha * item); });
    up::inclusive_scan(q, smooth, up::zip(up::discard, y.buffer), kCompose);
  };
  return race(q, 2 * bytes, ours, [=] { serial::moving_average(x.twin, alpha, y.twin); }, nearly(y, 1e-4F));
}

Trial discounted_returns(const up::Queue& q, std::size_t bytes, float gamma) {
  const std::size_t n = bytes / 5;
  const auto rewards = fractions(q, n);
  const auto is_end = [](auto i) { return scrambled(i, 1) % 200U == 0; };
  const auto ends = tabulated<bool>(q, n, is_end);
  const auto flags = input_of<U8>(q, n, is_end);
  const auto y = Twins<float>::output(q, n);
  const auto ours = [=] {
    const auto discount = up::zip(up::select(ends, 0, gamma), rewards.buffer);
    up::inclusive_scan(q, up::reverse(discount), up::reverse(up::zip(up::discard, y.buffer)), kCompose);
  };
  const auto serial = [=] { serial::discounted_returns(rewards.twin, flags.twin, gamma, y.twin); };
  return race(q, 9 * n, ours, serial, nearly(y, 1e-4F));
}

up::Buffer<float> summed_weights(const up::Queue& q, std::size_t count) {
  const auto sums = tabulated<float>(q, count, [](auto i) { return scrambled(i) % 10U; });
  up::inclusive_scan(q, sums, sums);
  return sums;
}

Trial running_max(const up::Queue& q, std::size_t bytes) {
  const auto x = Twins<float>::input(q, summed_weights(q, bytes / 4));
  const auto y = Twins<float>::output(q, bytes / 4);
  const auto ours = [=] { up::inclusive_scan(q, x.buffer, y.buffer, up::max); };
  return race(q, 2 * bytes, ours, [=] { serial::running_max(x.twin, y.twin); }, y);
}

/// It makes a draw for each 64 weights.
Trial pick(const up::Queue& q, std::size_t bytes) {
  const std::size_t n = bytes / 4;
  const auto cumulative = summed_weights(q, n);
  up::inclusive_scan(q, cumulative, cumulative, up::max);
  const auto sums = Twins<float>::input(q, cumulative);
  const auto draws = fractions(q, n / 64);
  const auto picks = Twins<std::size_t>::output(q, draws.twin.size());
  const auto ours = [=] {
    up::map(q, draws.buffer, picks.buffer, [&](auto draw) {
      const auto target = draw * cumulative[n - 1];
      const auto is_open = [](auto low, auto high) { return low < high; };
      const auto halve = [&](auto low, auto high) {
        const auto middle = (low + high) / 2;
        return up::select(cumulative[middle] <= target, std::tuple(middle + 1, high), std::tuple(low, middle));
      };
      return std::get<0>(up::loop(std::tuple(std::size_t{0}, n - 1), is_open, halve));
    });
  };
  return race(q, 16 * draws.twin.size(), ours, [=] { serial::pick(sums.twin, draws.twin, picks.twin); }, picks);
}

Trial softmax(const up::Queue& q, std::size_t bytes) {
  const std::size_t length = std::min<std::size_t>(300, bytes / 2);
  const std::size_t height = bytes / 2 / length;
  const auto x = input_of<up::half>(q, height * length, [](auto i) { return 100 + 4 * fraction(i); });
  const auto y = Twins<up::half>::output(q, height * length);
  const auto ours = [=] { up::map(q, softmax_of(x.buffer, length), y.buffer); };
  return race(q, 4 * height * length, ours, [=] { serial::softmax(x.twin, length, y.twin); }, nearly(y, 2e-3F));
}

/// A row has up to 19 entries, in any columns.
Trial spmv(const up::Queue& q, std::size_t bytes) {
  const std::size_t n = bytes / 114 + 1;
  const auto starts = q.allocate<int>(n + 1);
  up::exclusive_scan(q, tabulated<int>(q, n, [](auto i) { return scrambled(i, 3) % 20U; }), starts);
  const auto offsets = Twins<int>::input(q, starts);
  const auto entries = static_cast<std::size_t>(offsets.twin.back());
  const auto columns = input_of<std::size_t>(q, entries, [&](auto i) { return scrambled(i) % static_cast<U32>(n); });
  const auto values = whole_floats(q, columns.twin.size());
  const auto x = whole_floats(q, n);
  const auto y = Twins<float>::output(q, n);
  const auto ours = [=] {
    const auto products = values.buffer * up::transform(columns.buffer, [&](auto column) { return x.buffer[column]; });
    up::reduce(q, up::by_offsets(products, offsets.buffer), y.buffer);
  };
  const auto serial = [=] { serial::spmv(offsets.twin, columns.twin, values.twin, x.twin, y.twin); };
  return race(q, 12 * (entries + n), ours, serial, y);
}

struct Moments {
  int count;
  float mean;
  float squares;
};
UPSWEEP_STRUCT(Moments, count, mean, squares);

Trial variance(const up::Queue& q, std::size_t bytes) {
  const auto samples = input_of<float>(q, bytes / 4, [](auto i) { return 1000 + fraction(i); });
  const auto ours = [=] {
    const auto singles = up::transform(samples.buffer, [](auto sample) { return up::make<Moments>(1, sample, 0); });
    return up::reduce(q, singles, [](auto a, auto b) {
      const auto count = a.count + b.count;
      const auto gap = b.mean - a.mean;
      const auto shift = gap * b.count / count;
      return up::make<Moments>(count, a.mean + shift, a.squares + b.squares + gap * shift * a.count);
    });
  };
  Trial trial = race(q, bytes, [=] { static_cast<void>(ours()); }, [=] { serial::variance(samples.twin); });
  trial.check = [=] {
    const Moments all = ours().get();
    const float found = all.squares / static_cast<float>(all.count);
    const float right = serial::variance(samples.twin);
    return std::abs(found - right) <= 1e-3F * right ? "" : fmt::format("the variance is {}, not {}", found, right);
  };
  return trial;
}

}  // namespace

std::vector<Scenario> job_scenarios() {
  return {scenario("job/binning/histogram", count_cells),
          scenario("job/binning/exact_sum", weigh_cells),
          scenario("job/binning/sort", sort_by_cell),
          scenario("job/blur/rows", scan_rows),
          scenario("job/blur/columns", scan_columns),
          scenario("job/blur/box", blur),
          scenario("job/compact/copy_if", compact),
          scenario("job/conjugate_gradients/iteration", conjugate_gradients),
          scenario("job/json_depth/states", lex),
          scenario("job/json_depth/depths", bracket_depths),
          scenario("job/recurrences/average", moving_average, 0.125F),
          scenario("job/recurrences/returns", discounted_returns, 0.99F),
          scenario("job/resample/max", running_max),
          scenario("job/resample/search", pick),
          scenario("job/softmax/rows", softmax),
          scenario("job/spmv/product", spmv),
          scenario("job/variance/reduce", variance)};
}

}  // namespace bench
