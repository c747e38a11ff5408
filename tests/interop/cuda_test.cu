// Upsweep in one program with Thrust and CUDA's runtime API.

#include <cuda_runtime.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <optional>
#include <random>
#include <thread>
#include <upsweep/cuda.hpp>
#include <upsweep/reference.hpp>
#include <vector>

#include "refusal.hpp"

#define EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)

namespace {

using up::cuda::native;
using up::cuda::wrap;
using Item = std::uint32_t;

constexpr std::size_t kCount = 3'000'000;

cudaStream_t make_stream() {
  cudaStream_t stream = nullptr;
  EXPECT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

std::vector<Item> random_items(unsigned seed) {
  std::vector<Item> items(kCount);
  std::generate(items.begin(), items.end(), std::mt19937(seed));
  return items;
}

cudaGraph_t capture(cudaStream_t stream, const std::function<void()>& calls) {
  EXPECT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_NO_THROW(calls());
  cudaGraph_t graph = nullptr;
  EXPECT_CUDA(cudaStreamEndCapture(stream, &graph));
  return graph;
}

/// An executable graph. It destroys those that it is made from, as frameworks do.
class Graph {
 public:
  Graph(cudaStream_t stream, cudaGraph_t graph) : stream_(stream) {
    EXPECT_CUDA(cudaGraphInstantiate(&ready_, graph, 0));
    EXPECT_CUDA(cudaGraphDestroy(graph));
  }
  Graph(cudaStream_t stream, const std::function<void()>& calls) : Graph(stream, capture(stream, calls)) {}
  Graph(const Graph&) = delete;
  ~Graph() { cudaGraphExecDestroy(ready_); }

  void update(cudaGraph_t graph) {
    cudaGraphExecUpdateResultInfo result{};
    EXPECT_CUDA(cudaGraphExecUpdate(ready_, graph, &result));
    EXPECT_CUDA(cudaGraphDestroy(graph));
  }

  void replay() const { EXPECT_CUDA(cudaGraphLaunch(ready_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t ready_ = nullptr;
};

// The stream goes before the queue does, as it would in many programs.
class Cuda : public testing::Test {
 protected:
  ~Cuda() override { cudaStreamDestroy(stream); }

  cudaStream_t stream = make_stream();
  up::Queue q = wrap(stream);
};

TEST_F(Cuda, WorksInOrderWithThrust) {
  thrust::device_vector<Item> ours(kCount);
  thrust::device_vector<Item> theirs(kCount);
  EXPECT_CUDA(cudaDeviceSynchronize());
  const auto on_stream = thrust::cuda::par_nosync.on(stream);
  const auto x = wrap(q, ours.data().get() + 1, kCount - 1);
  thrust::sequence(on_stream, ours.begin(), ours.end());
  thrust::inclusive_scan(on_stream, ours.begin(), ours.end(), theirs.begin());
  up::inclusive_scan(q, x, x);
  EXPECT_TRUE(thrust::equal(on_stream, ours.begin(), ours.end(), theirs.begin()));
  EXPECT_EQ(native(q), stream);
  EXPECT_EQ(native(x.slice(2, 1)), ours.data().get() + 3);
}

TEST_F(Cuda, HandsOutItsOwnHandles) {
  const up::Queue own(q.device());
  const auto x = own.allocate<int>(100);
  EXPECT_CUDA(cudaSetDevice(native(own.device())));
  thrust::sequence(thrust::cuda::par_nosync.on(native(own)), native(x), native(x) + x.size(), 1);
  EXPECT_EQ(up::reduce(own, x).get(), 5050);
}

TEST_F(Cuda, WrapsDefaultStreams) {
  for (cudaStream_t special : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread}) {
    const up::Queue wrapped = wrap(special);
    EXPECT_TRUE(wrapped.device() == q.device());
    EXPECT_EQ(up::reduce(wrapped, up::iota<int>(101)).get(), 5050);
  }
  const up::Queue mine = wrap(cudaStreamPerThread);
  std::thread([&] { EXPECT_TRUE(is_refused("another thread", [&] { mine.finish(); })); }).join();
}

TEST_F(Cuda, WrapsEveryKindOfMemoryThatItCanReach) {
  int* managed = nullptr;
  int* pinned = nullptr;
  int* pooled = nullptr;
  EXPECT_CUDA(cudaMallocManaged(&managed, 400));
  EXPECT_CUDA(cudaMallocHost(&pinned, 400));
  EXPECT_CUDA(cudaMallocAsync(&pooled, 400, stream));
  std::fill_n(managed, 100, 2);
  up::inclusive_scan(q, wrap(q, managed, 100), wrap(q, pooled, 100));
  up::map(q, wrap(q, pooled, 100), wrap(q, pinned, 100));
  q.finish();
  EXPECT_EQ(pinned[99], 200);
  EXPECT_CUDA(cudaFree(managed));
  EXPECT_CUDA(cudaFreeHost(pinned));
  EXPECT_CUDA(cudaFreeAsync(pooled, stream));
}

TEST_F(Cuda, RefusesOtherMemory) {
  std::vector<int> host(10);
  thrust::device_vector<int> device(1 << 20);
  EXPECT_TRUE(is_refused("cannot reach", [&] { return wrap(q, host.data(), host.size()); }));
  EXPECT_TRUE(
      is_refused("not of bytes", [&] { return wrap(q, device.data().get(), 4 << 20); }, up::Errc::out_of_range));
  EXPECT_CUDA(cudaGetLastError());
}

TEST_F(Cuda, RefusesAnotherContext) {
  const auto driver = [](const char* name, auto* type) {
    void* function = nullptr;
    EXPECT_CUDA(cudaGetDriverEntryPointByVersion(name, &function, 11000, cudaEnableDefault));
    return reinterpret_cast<decltype(type)>(function);
  };
  void* context = nullptr;
  int* memory = nullptr;
  ASSERT_EQ(driver("cuCtxCreate", static_cast<int (*)(void**, unsigned, int)>(nullptr))(&context, 0, 0), 0);
  EXPECT_CUDA(cudaMalloc(&memory, 4));
  EXPECT_TRUE(is_refused("another context", [&] { return wrap(q, memory, 1); }));
  EXPECT_TRUE(is_refused("another context", [&] { return wrap(make_stream()); }));
  EXPECT_EQ(driver("cuCtxDestroy", static_cast<int (*)(void*)>(nullptr))(context), 0);
}

TEST_F(Cuda, ReplaysEveryPrimitiveOnNewData) {
  const auto x = q.upload(random_items(0));
  const auto offsets = q.upload<int>({0, 5, 5, 70'000, kCount});
  const auto y = q.allocate<Item>(kCount);
  const auto first = [&](std::size_t count) { return y.slice(0, count); };
  const auto keep = [&](const auto& result) { up::fill(q, y.slice(kCount - 1, 1), result); };
  const std::vector<std::function<void()>> calls = {
      [&] { up::map(q, 3U * x, y); },
      [&] { up::for_each(q, kCount, [&](auto i) { up::store(y, i, x[x[i] % 1000U]); }); },
      [&] { keep(up::evaluate(q, up::reduce(q, x) + 1U)); },
      [&] { up::inclusive_scan(q, x, y); },
      [&] { up::exclusive_scan(q, x.slice(0, 100), first(100)); },
      [&] { up::inclusive_scan(q, up::rows(x, 100'000), y); },
      [&] { up::inclusive_scan(q, up::columns(x, 30), y); },
      [&] { up::reduce(q, up::rows(x, 1'000'000), first(3)); },
      [&] { up::reduce(q, up::by_offsets(x, offsets), first(4)); },
      [&] { keep(up::reduce(q, up::by_key(x, x % 2U), y)); },
      [&] { up::inclusive_scan(q, up::by_offsets(x, offsets), y); },
      [&] { up::histogram(q, x % 1000U, first(1000)); },
      [&] { up::reduce(q, up::by_index(up::cast<float>(x % 7U), x % 1000U), first(1000), up::exact_sum); },
      [&] { keep(up::reduce(q, up::group_by(x, x % 1000U), y)); },
      [&] { keep(up::copy_if(q, x, y, [](auto v) { return v % 3U == 0U; })); },
      [&] { up::sort(q, x.slice(0, 1000), first(1000)); },
      [&] { up::sort(q, x, y, up::compare([](auto a, auto b) { return a % 1000U < b % 1000U; })); },
      [&] { up::argsort(q, up::by_offsets(x, offsets), y); },
      [&] { up::top_k(q, x, first(50)); },
      [&] { up::top_k(q, x, first(5000)); },
      [&] { keep(up::nth_element(q, x, kCount / 2)); },
      [&] { up::merge(q, up::iota<Item>(kCount - 1), x.slice(0, 1) % Item{kCount}, y); },
      [&] { keep(up::partition(q, x, y, [](auto v) { return v % 3U == 0U; })); },
      [&] {
        const auto best = up::argmax(q, x);
        up::for_each(q, 1, [&](auto i) { up::store(y, i, best.value().index); });
      }};
  const auto result_of = [&](const std::function<void()>& call) {
    up::fill(q, y, 0U);
    call();
    return q.download(y);
  };
  for (std::size_t c = 0; c < calls.size(); ++c) {
    calls[c]();
    const Graph graph(stream, calls[c]);
    for (unsigned seed = 1; seed <= 2; ++seed) {
      q.write(x, random_items(seed));
      EXPECT_TRUE(result_of([&] { graph.replay(); }) == result_of(calls[c])) << "call " << c;
    }
  }
}

// Which digits a sort skips, and so where each pass writes, must be settled anew by each replay.
TEST_F(Cuda, ReplaysASortInPlaceOnKeysOfEachWidth) {
  const auto x = q.upload(std::vector<Item>(kCount));
  up::sort(q, x, x);
  const Graph graph(stream, [&] { up::sort(q, x, x); });
  for (const Item mask : {0xFFFF'FFFFU, 0xFFU, 0U, 0xFF'FFFFU, 0xFF00'00FFU}) {
    auto items = random_items(mask);
    for (Item& item : items) item &= mask;
    q.write(x, items);
    graph.replay();
    EXPECT_TRUE(q.download(x) == up::reference::sort(items)) << std::hex << mask;
  }
}

TEST_F(Cuda, WrapsWhatACaptureAllocates) {
  const auto items = random_items(1);
  const auto x = q.upload(items);
  const auto y = q.allocate<Item>(kCount);
  up::inclusive_scan(q, x, y);
  up::fill(q, y, 0U);
  std::vector<Item> host(1);
  const Graph graph(stream, [&] {
    Item* between = nullptr;
    EXPECT_CUDA(cudaMallocAsync(&between, (kCount + 4) * sizeof(Item), stream));
    up::inclusive_scan(q, x, wrap(q, between + 4, kCount));
    up::map(q, wrap(q, between + 4, kCount), y);
    EXPECT_TRUE(is_refused("not of bytes", [&] { return wrap(q, between + 5, kCount); }, up::Errc::out_of_range));
    EXPECT_TRUE(is_refused("cannot reach", [&] { return wrap(q, host.data(), 1); }));
    EXPECT_CUDA(cudaFreeAsync(between, stream));
  });
  graph.replay();
  EXPECT_TRUE(q.download(y) == up::reference::inclusive_scan(items));
}

TEST_F(Cuda, FreesMemoryWithItsGraph) {
  const auto step = [&] { up::fill(q, q.allocate<Item>(kCount), 1U); };
  step();
  const std::size_t before = q.device().statistics().allocations;
  for (int round = 0; round < 1000; ++round) {
    Graph(stream, step).replay();
    q.finish();
  }
  EXPECT_LT(q.device().statistics().allocations, before + 50);
}

TEST_F(Cuda, KeepsMemoryForAnUpdatedGraphThatOutlivesItsQueue) {
  const auto y = q.allocate<Item>(kCount);
  const auto graph_of_ramp = [&](Item step) {
    const up::Queue brief = wrap(stream);
    const auto x = brief.upload(std::vector(kCount, step));
    up::inclusive_scan(brief, x, y);
    return capture(stream, [&] { up::inclusive_scan(brief, x, y); });
  };
  Graph graph(stream, graph_of_ramp(1));
  graph.update(graph_of_ramp(2));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // for the driver to let go of what it will
  q.device().trim();
  const auto others = std::array{q.upload(random_items(1)), q.upload(random_items(2))};
  up::fill(q, y, 0U);
  graph.replay();
  EXPECT_EQ(q.download(y).back(), 2 * kCount);
}

__global__ void wait_for_host(const volatile int* is_free) {
  while (*is_free == 0) continue;
}

TEST_F(Cuda, DropsABusyQueueWithoutWaitingOrSpoilingACapture) {
  const auto x = q.upload(std::vector<Item>(kCount, 1));
  const auto y = q.allocate<Item>(kCount);
  up::inclusive_scan(q, x, y);
  EXPECT_EQ(up::reduce(q, x).get(), kCount);
  int* is_free = nullptr;
  EXPECT_CUDA(cudaMallocHost(&is_free, sizeof(int)));
  *is_free = 0;
  cudaStream_t busy = make_stream();
  std::optional<up::Queue> brief = wrap(busy);
  up::inclusive_scan(*brief, x, y);
  wait_for_host<<<1, 1, 0, busy>>>(is_free);
  up::inclusive_scan(*brief, y, y);
  auto last = up::reduce(*brief, x);
  const up::Event end = brief->record();
  EXPECT_CUDA(cudaStreamDestroy(busy));
  const Graph graph(stream, [&] {
    brief.reset();
    last = {};
    up::inclusive_scan(q, x, x);
  });
  const std::size_t held = q.device().statistics().scratch_bytes;
  *is_free = 1;
  end.wait();
  EXPECT_EQ(q.download(y)[99], 5050U);
  EXPECT_LT(q.device().statistics().scratch_bytes, held);
  graph.replay();
  EXPECT_EQ(q.download(x).back(), kCount);
  EXPECT_CUDA(cudaFreeHost(is_free));
}

TEST_F(Cuda, RefusesTheLegacyStreamWhereItWouldSpoilACapture) {
  const up::Queue legacy = wrap(cudaStreamLegacy);
  const auto x = q.upload<Item>({1, 2, 3});
  up::inclusive_scan(legacy, x, x);
  legacy.finish();
  const Graph harmless(stream, [&] { up::inclusive_scan(legacy, x, x); });
  cudaStream_t blocking = nullptr;
  EXPECT_CUDA(cudaStreamCreate(&blocking));
  const Graph sound(blocking, [&] { EXPECT_TRUE(is_refused("capture", [&] { up::inclusive_scan(legacy, x, x); })); });
  EXPECT_EQ(legacy.download(x), (std::vector<Item>{1, 4, 10}));
  EXPECT_CUDA(cudaStreamDestroy(blocking));
}

TEST_F(Cuda, FreesADroppedQueuesMemoryInAnotherCapture) {
  const auto x = q.upload<Item>({1, 2, 3});
  cudaStream_t other = make_stream();
  {
    const up::Queue brief = wrap(other);
    const auto y = brief.allocate<Item>(3);
    EXPECT_NE(native(y), nullptr);  // so it goes back to the driver, and not to the pool
    up::map(brief, x, y, [&](auto i) { return x[i - 1U]; });
  }
  EXPECT_CUDA(cudaStreamSynchronize(other));
  const Graph graph(stream, [&] {
    const up::Queue looks_at_those_set_aside(q.device());
    up::inclusive_scan(q, x, x);
  });
  graph.replay();
  EXPECT_EQ(q.download(x), (std::vector<Item>{1, 3, 6}));
  EXPECT_CUDA(cudaStreamDestroy(other));
}

TEST_F(Cuda, SurvivesAFreeInACapture) {
  const auto x = q.upload<Item>({1, 2, 3});
  auto unused = q.allocate<Item>(kCount);
  const Graph graph(stream, [&] {
    unused = {};
    up::inclusive_scan(q, x, x);
  });
  graph.replay();
  EXPECT_EQ(q.download(x), (std::vector<Item>{1, 3, 6}));
}

TEST_F(Cuda, SurvivesAWaitInACapture) {
  const auto items = random_items(1);
  const auto x = q.upload(items);
  const auto y = q.allocate<Item>(kCount);
  const Graph graph(stream, [&] {
    const auto dropped = q.allocate<Item>(kCount);
    up::map(q, x, dropped);
    EXPECT_TRUE(is_refused("captured", [&] { q.finish(); }));
    EXPECT_TRUE(is_refused("captured", [&] { return q.download(x); }));
    EXPECT_TRUE(is_refused("capture", [&] { q.record().wait(); }));
    up::inclusive_scan(q, dropped, y);
  });
  for (int round = 0; round < 1000; ++round) graph.replay();
  EXPECT_TRUE(q.download(y) == up::reference::inclusive_scan(items));
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    std::cout << "SKIPPED: " << cudaGetErrorString(status) << '\n';
    return 77;
  }
  return RUN_ALL_TESTS();
}
