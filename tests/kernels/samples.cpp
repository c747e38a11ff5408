// Puts a backend that only keeps the programs it is given in the place of the CPU's.

#include "samples.hpp"

#include <cstdint>
#include <cstring>
#include <memory>
#include <tuple>
#include <upsweep/upsweep.hpp>
#include <utility>

#include "backend/backend.hpp"

namespace upsweep::test {
namespace {

ir::Program latest;
backend::Lines latest_lines;
bool keeps_histogram = false;

struct KeptProgram final : backend::Kernel {
  ir::Program program;
};

struct Memory final : backend::Memory {
  Memory() : backend::Memory(this) {}
};

struct Event final : backend::Event {
  bool has_happened() override { return true; }
  void wait() override {}
  double seconds_since(backend::Event& /*earlier*/) override { return 0; }
};

struct IdleQueue final : backend::Queue {
  void write(void* /*handle*/, std::size_t /*offset*/, const void* /*source*/, std::size_t /*bytes*/) override {}
  void read(void* /*handle*/, std::size_t /*offset*/, void* out, std::size_t bytes) override {
    std::memset(out, 0, bytes);
  }
  void launch(const backend::Kernel& kernel, const backend::Launch& launch) override {
    const ir::Program& program = static_cast<const KeptProgram&>(kernel).program;
    if (std::exchange(keeps_histogram, ir::is_histogram(program.kind))) return;  // and not the map that reads it out
    latest = program;
    latest_lines = launch.lines;
  }
  void finish() override {}
  std::unique_ptr<backend::Event> record() override { return std::make_unique<Event>(); }
  void wait(backend::Event& /*event*/) override {}
};

struct KeepingDevice final : backend::Device {
  [[nodiscard]] bool has_addresses() const override { return false; }
  [[nodiscard]] bool fuses(const backend::Lines& /*rows*/) const override { return true; }
  std::unique_ptr<backend::Memory> allocate(std::size_t /*bytes*/) override { return std::make_unique<Memory>(); }
  std::unique_ptr<backend::Queue> create_queue(std::optional<void*> /*lent*/) override {
    return std::make_unique<IdleQueue>();
  }
  std::unique_ptr<backend::Kernel> compile(const ir::Program& program) override {
    auto kept = std::make_unique<KeptProgram>();
    kept->program = program;
    return kept;
  }
};

struct KeepingBackend final : backend::Backend {
  std::vector<DeviceInfo> devices() override { return {DeviceInfo{}}; }
  std::unique_ptr<backend::Device> open(backend::Home /*home*/, backend::Host& /*host*/) override {
    return std::make_unique<KeepingDevice>();
  }
};

std::vector<Sample> trace_samples() {
  constexpr std::size_t kCount = 64;
  const Queue q{Device("cpu")};
  const auto x = q.allocate<float>(kCount);
  const auto y = q.allocate<float>(kCount);
  const auto shifted = q.allocate<float>(kCount + 1).slice(1, kCount);
  const auto wide = q.allocate<double>(kCount);
  const auto bytes = q.allocate<std::uint8_t>(kCount);
  const auto counts = q.allocate<std::uint32_t>(kCount);
  const auto affine = [](auto first, auto second) {
    auto [a, b] = first;
    auto [c, d] = second;
    return std::tuple(a * c, b * c + d);
  };

  std::vector<Sample> all;
  const auto keep = [&](const char* name) { all.push_back({name, latest, latest_lines}); };
  map(q, x, y, [](auto v) { return 2 * v + 1; });
  keep("map");
  map(q, zip(reverse(x), wide, bytes), counts, [](auto a, auto b, auto c) {
    return select(isnan(a) || isinf(b), cast<std::uint32_t>(round(fma(a, a, sqrt(abs(a))))),
                  (c << 3) % cast<int>(min(a / b, 7)));
  });
  keep("map_maths");
  for_each(q, kCount, [&](auto i) { store(y, counts[i], x.at_or(i + 1, 0) + x[bytes[i]], i > 2); });
  keep("gather_scatter");
  map(q, iota(kCount), y, [&](auto i) { return select(i > 0, x[i] - x[i - 1], 0); });
  keep("map_guarded");
  const auto weights = exp(x - per_row(totals(rows(x, 16), max), 16));
  map(q, weights / per_row(totals(rows(weights, 16)), 16), y);
  keep("fused_rows");
  map(q, transposed(q.allocate<float>(kCount * kCount), kCount, kCount), q.allocate<float>(kCount * kCount));
  keep("transpose");
  const auto seen = q.allocate<int>(kCount);
  const auto packed = q.allocate<std::int64_t>(kCount);
  for_each(q, first(strided(counts, {4, 8}, {16, 1}), evaluate(q, 3)),
           [&](auto i) { atomic_min(packed, atomic_compare_exchange(seen, i, 0, 1), atomic_max(seen, 0, i)); });
  keep("counted_atomics");
  std::ignore = reduce(q, counts);
  keep("reduce_widening");
  const auto sum = reduce(q, x);
  keep("reduce");
  std::ignore = reduce(q, wide);
  keep("reduce_double");
  reduce(q, bytes > 7, counts.slice(0, 1));
  keep("reduce_count");
  std::ignore = reduce(q, zip(x, shifted), affine);
  keep("reduce_affine");
  exclusive_scan(q, x, y);
  keep("exclusive_scan");
  inclusive_scan(q, x, y);
  keep("inclusive_scan");
  inclusive_scan(q, wide, reverse(q.allocate<double>(kCount)), max, sum);
  keep("scan_double");
  inclusive_scan(q, bytes, bytes);
  keep("scan_bytes");
  exclusive_scan(q, bytes, counts);
  keep("scan_widening");
  inclusive_scan(q, shifted, shifted);
  keep("scan_misaligned");
  inclusive_scan(q, zip(x, y), zip(x, y), affine);
  keep("scan_affine");
  exclusive_scan(q, zip(x, y), zip(discard, y), affine, std::tuple(1.0F, 0.0F));
  keep("scan_affine_init");
  inclusive_scan(q, counts, counts, [](auto first, auto /*second*/) { return first; });
  keep("scan_first");
  inclusive_scan(q, counts, counts, [](auto /*first*/, auto second) { return second; });
  keep("scan_second");
  inclusive_scan(q, counts, counts, plus, 5);
  keep("scan_init");
  inclusive_scan(q, bytes, sink([&](auto i, auto v) { store(y, v, i); }),
                 [&](auto a, auto b) { return counts[a * 8 + b]; });
  keep("scan_gathering");
  inclusive_scan(q, x, y, [](auto a, auto b) { return max(a, b) + log1p(exp(-abs(a - b))); });
  keep("scan_heavy");
  for_each(q, bytes, [&](auto v) { atomic_add(counts, v, 1U); });
  keep("map_adding");
  const auto halves = q.allocate<half>(kCount);
  inclusive_scan(q, halves, halves);
  keep("scan_half");
  map(q, zip(x, x), zip(halves, q.allocate<bfloat16>(kCount)));
  keep("map_narrowing");
  map(q, q.allocate<bfloat16>(kCount), q.allocate<bfloat16>(kCount), [](auto v) { return exp(v); });
  keep("map_exp_bfloat16");

  const auto lines = [&](const char* name, std::size_t height, std::size_t width, std::size_t axis, bool reduces) {
    const auto matrix = q.allocate<float>(height * width);
    if (reduces) {
      reduce(q, along(matrix, {height, width}, axis), q.allocate<float>(axis == 0 ? width : height));
    } else {
      inclusive_scan(q, along(matrix, {height, width}, axis), matrix);
    }
    keep(name);
  };
  lines("scan_tiny_rows", 1 << 20, 3, 1, false);
  lines("scan_rows", 1 << 20, 5000, 1, false);
  lines("scan_odd_rows", 1 << 20, 17, 1, false);
  lines("scan_long_rows", 4, 1 << 20, 1, false);
  lines("scan_wide_columns", 4096, 1 << 20, 0, false);
  lines("scan_tall_columns", 1 << 20, 16, 0, false);
  lines("reduce_short_rows", 1 << 20, 100, 1, true);
  lines("reduce_few_rows", 4, 1 << 16, 1, true);
  lines("reduce_long_rows", 4, 1 << 20, 1, true);
  lines("reduce_tall_columns", 1 << 20, 3, 0, true);
  inclusive_scan(q, by_key(x, counts), y, max);
  keep("scan_by_key");
  inclusive_scan(q, by_offsets(x, counts), y);
  keep("scan_by_offsets");
  reduce(q, by_offsets(x, counts), y.slice(1, kCount - 1));
  keep("reduce_few_segments");
  const auto floats = q.allocate<float>(1 << 28);
  reduce(q, by_offsets(floats, counts), y.slice(1, kCount - 1));
  keep("reduce_by_offsets");
  reduce(q, by_ranges(floats, counts, counts), y);
  keep("reduce_by_ranges");
  std::ignore = reduce(q, x, exact_sum);
  keep("exact_sum");
  histogram(q, counts, q.allocate<std::uint32_t>(1 << 20));
  keep("histogram");
  copy_if(q, x, y, [](auto v) { return v > 0; });
  keep("copy_if");
  std::ignore = argmax(q, x);
  keep("argmax");

  const auto many = q.allocate<std::uint32_t>(1 << 28);
  sort(q, many, many);
  keep("radix_keys");
  sort_by_key(q, floats, many, floats, many);
  keep("radix_pairs");
  sort(q, many, many, compare([](auto a, auto b) { return a < b; }));
  keep("sort_comparison");
  argsort(q, by_offsets(floats, counts), many);
  keep("argsort_segments");
  top_k(q, rows(floats, 1 << 16), q.allocate<float>(50 << 12));
  keep("top_k");
  merge(q, x, y, floats.slice(0, 2 * kCount));
  keep("merge");
  partition(q, x, y, [](auto v) { return v > 0; });
  keep("partition");
  return all;
}

}  // namespace

const std::vector<Sample>& samples() {
  static const std::vector<Sample> kSamples = trace_samples();
  return kSamples;
}

}  // namespace upsweep::test

std::unique_ptr<upsweep::backend::Backend> upsweep::backend::create_builtin() {
  return std::make_unique<test::KeepingBackend>();
}
