// Uses each part of upsweep.hpp, launch.hpp and reference.hpp, for each compiler to build with no warning.
// It is never run.

#ifdef WITH_OPENCL
#include <CL/cl.h>
#endif

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <tuple>
#include <upsweep/launch.hpp>
#include <upsweep/reference.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

#ifdef EXPECTED_COMPILERS
static_assert(EXPECTED_COMPILERS);
#endif
static_assert(UPSWEEP_HOST_COMPILER_GCC + UPSWEEP_HOST_COMPILER_CLANG + UPSWEEP_HOST_COMPILER_MSVC == 1);
static_assert(UPSWEEP_DEVICE_COMPILER_NVCC + UPSWEEP_DEVICE_COMPILER_CLANG_CUDA + UPSWEEP_DEVICE_COMPILER_HIP +
                  UPSWEEP_DEVICE_COMPILER_NONE ==
              1);

// NOLINTBEGIN(misc-use-internal-linkage): unused functions of internal linkage would draw a warning
struct Particle {
  float x;
  up::half weight;
  std::int32_t id;
};
UPSWEEP_STRUCT(Particle, x, weight, id);

UPSWEEP_DEPRECATED("call another") inline int retired() { return 0; }

UPSWEEP_WARNINGS_PUSH
UPSWEEP_IGNORE_DEPRECATION
UPSWEEP_IGNORE_GNU_WARNING("-Wunused-parameter")
int suppressed(int unused) { return retired(); }  // NOLINT(misc-unused-parameters)
UPSWEEP_WARNINGS_POP

std::size_t transfers(const up::Queue& q) {
  const auto flags = q.upload(std::vector<bool>{true, false});
  const auto numbers = q.upload(std::list<std::int16_t>{1, 2});
  const auto shorts = q.upload<up::bfloat16>({1, 2.5});
  return q.download(flags).size() + q.download(numbers.slice(0, 1)).size() + q.download(shorts).size();
}

void maps(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<std::uint8_t>& bytes, double gain) {
  up::map(q, x, x, [gain](auto v) { return up::select(v > 0 && !up::isnan(v), up::exp(v) * gain, up::fma(v, v, 1)); });
  up::map(q, up::zip(x, bytes), up::zip(x, up::discard), [](auto v, auto b) { return std::tuple(v + b, b << 1); });
  up::map(q, up::sqrt(x / up::reduce(q, x)) + up::per_row(x, 1), up::reverse(x));
  up::map(q, up::cast<up::half>(x), x);
  up::map(q, up::fmax(up::clamp(up::erf(x), 0, up::hypot(3, 4.0F)), up::reduce(q, x, up::fmin)), x);
  up::inclusive_scan(q, bytes, x, up::logaddexp);
  up::fill(q, bytes, 1);
}

void stores(const up::Queue& q, const up::Buffer<std::uint32_t>& counts, const up::Buffer<float>& x) {
  up::for_each(q, x.size(), [=](auto i) {
    auto bits = up::popcount(up::bit_cast<std::uint32_t>(x[i]));
    bits += up::constant<1>;
    const auto steps = up::loop(bits, [](auto n) { return n > 1; }, [](auto n) { return n / 2; });
    up::cond(steps != 0, [&] { up::atomic_add(counts, steps, 1); });
    up::store(x, i, x.at_or(i + 1, 0), i % 2 == 0);
  });
  up::inclusive_scan(q, up::iota<int>(4), up::sink([=](auto i, auto v) { up::store(counts, i, v); }));
}

float folds(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<std::int64_t>& keys) {
  const auto steps = up::transform(x, [](auto v) { return std::tuple(0.5F, v); });
  up::inclusive_scan(q, steps, up::zip(up::discard, x), [](auto first, auto second) {
    auto [a, b] = first;
    auto [c, d] = second;
    return std::tuple(a * c, b * c + d);
  });
  up::exclusive_scan(q, up::rows(x, 4), x, up::max, 0);
  up::reduce(q, up::along(x, {2, 2}, 0), x);
  up::reduce(q, up::by_offsets(x, keys), x, up::times);
  const auto runs = up::reduce(q, up::by_key(x, keys, keys), x);
  const auto kept = up::copy_if(q, x, x, [](auto v) { return v > 0; });
  up::argmin(q, up::columns(x, 2), up::zip(x, keys));
  return up::evaluate(q, runs + kept + up::reduce(q, x > 0)).get() == 0 ? 0 : up::argmax(q, x).get().value;
}

Particle structs(const up::Queue& q, const up::Buffer<Particle>& particles) {
  up::map(q, particles, particles, [](auto p) { return up::make<Particle>(p.x + 1, p.weight * 2, p.id); });
  return up::reduce(q, particles, up::min).get();
}

float sorts(const up::Queue& q, const up::Buffer<float>& x, const up::Buffer<std::int64_t>& keys,
            const up::Buffer<Particle>& particles) {
  up::sort(q, particles, particles, [](auto p) { return std::tuple(p.id, up::descending(p.weight)); });
  up::sort_by_key(q, up::by_offsets(x, keys), particles, up::discard, particles, std::greater{});
  up::argsort(q, up::rows(x, 4), keys, up::compare([](auto a, auto b) { return a < b; }));
  up::top_k(q, up::zip(x, keys), up::zip(x, keys), [](auto v, auto /*key*/) { return -v; });
  up::merge(q, x, x * 2, x, up::descending);
  return up::nth_element(q, x, up::partition(q, x, x, [](auto v) { return v > 0; }).get()).get();
}

float stretches(const up::Queue& q, const up::Buffer<float>& x) {
  const up::Carry<float> carry(1);
  up::inclusive_scan(q, x, x, up::plus, carry);
  up::copy(q, x, q.allocate_pinned<float>(x.size()));
  up::copy(q, x, q, x);
  const std::vector queues = {q, q};
  const std::vector shards = {x, x};
  up::sharded::exclusive_scan(queues, shards, shards);
  return up::sharded::reduce(queues, shards, up::max).get();
}

float on_the_host(const std::vector<float>& items) {
  return up::reference::reduce(items) + up::reference::inclusive_scan(items).back() +
         up::reference::exclusive_scan(items).back() + up::exp(1.0F) + up::half(0.5);
}

std::size_t sorts_on_the_host(const std::vector<Particle>& items) {
  const auto key = [](auto p) { return std::tuple(up::descending(p.x), p); };
  return up::reference::argsort(items, key).size() + up::reference::merge(items, items, key).size() +
         up::reference::partition(items, [](auto p) { return p.id; }).second;
}

template <class I>
UPSWEEP_KERNEL void clear(float* x, I count) {  // NOLINT(readability-non-const-parameter)
  for (const I i : up::grid_stride(count)) x[i] = 0;
}

void launches(const up::Queue& q, const up::Buffer<float>& x, int blocks) {
  up::launch(q, [] UPSWEEP_HOST_DEVICE {});
  up::launch(q, {.block_size = 64}, [] UPSWEEP_HOST_DEVICE(float* p) { p[up::thread_index()] = 0; }, x);
  up::launch_kernel(q, clear<std::int8_t>, x, x.size());
  up::launch_kernel(q, clear<unsigned>, x, 1);
  up::launch_kernel(q, {blocks, up::Dim3(8, 8U)}, clear<std::int64_t>, x, 'a');
#ifdef WITH_OPENCL
  up::launch_kernel(q, {.shared_bytes = 4}, cl_kernel{}, x, 1.0F, cl_mem{});
#endif
#if UPSWEEP_DEVICE_COMPILER_NVCC
  up::launch_kernel(q, {dim3(2, 2), dim3(8)}, CUfunction{}, x, 1);
#elif UPSWEEP_DEVICE_COMPILER_HIP
  up::launch_kernel(q, {dim3(2, 2), dim3(8)}, hipFunction_t{}, x, 1);
#endif
}
// NOLINTEND(misc-use-internal-linkage)
