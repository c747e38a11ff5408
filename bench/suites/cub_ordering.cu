// CUB's sorts, selections and searches. Counts and offsets are `int` wherever it lets them be.

#define THRUST_FORCE_32_BIT_OFFSET_TYPE
#define CUB_DISABLE_TOPK_UNSUPPORTED_ARCH_ASSERT

#include "suites/cub_ordering.cuh"

#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include <cstdint>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#include <memory>
#include <new>
#include <numeric>

#ifdef BENCH_CUB_SELECTS
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_find.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>
#endif

#include "suites/cub_scratch.cuh"
#include "suites/cuda_handles.cuh"

namespace bench {
namespace {

using Key = std::uint32_t;
using Less = cuda::std::less<Key>;

std::shared_ptr<Key> allocate_keys(int count) {
  return std::reinterpret_pointer_cast<Key>(allocate(static_cast<std::size_t>(count) * sizeof(Key)));
}

template <class T>
Contender radix_sort(const T* in, T* out, int count, cudaStream_t stream) {
  return with_scratch("cub", [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count, 0, 8 * sizeof(T), stream);
  });
}

/// An allocator for Thrust that lends the same block to every call.
struct Loan {
  using value_type = char;
  static constexpr std::size_t kBytes = std::size_t{64} << 20;

  DeviceMemory memory = bench::allocate(kBytes);
  bool is_out = false;

  char* allocate(std::size_t bytes) {
    if (is_out || bytes > kBytes) throw std::bad_alloc();
    is_out = true;
    return reinterpret_cast<char*>(memory.get());
  }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) { is_out = false; }
};

/// The calls on `uint32` keys.
struct Calls {
  const Key* in;
  Key* out;
  int count;
  cudaStream_t stream;
  int half = count / 2;

  Contender by_offsets(const Task& task) const {
    const std::shared_ptr<const int> offsets = upload<int>(task.offsets<int>(), stream);
    return with_scratch("cub", [*this, offsets, segments = task.segments()](void* scratch, std::size_t& bytes) {
      return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, in, out, count, static_cast<std::int64_t>(segments),
                                                offsets.get(), offsets.get() + 1, stream);
    });
  }

  Contender compare() const {
    return with_scratch("cub", [*this](void* scratch, std::size_t& bytes) {
      return cub::DeviceMergeSort::StableSortKeysCopy(scratch, bytes, in, out, count, Less{}, stream);
    });
  }

  /// For an argsort, the positions are ready beforehand and the sorted keys go to a spare array.
  Contender pairs(bool keeps_keys) const {
    std::vector<Key> iota(static_cast<std::size_t>(count));
    std::iota(iota.begin(), iota.end(), Key{0});
    const std::shared_ptr<const Key> values = upload<Key>(iota, stream);
    const auto spare = keeps_keys ? nullptr : allocate_keys(count);
    return with_scratch("cub", [*this, values, spare](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, in, spare ? spare.get() : out, values.get(),
                                             spare ? out : out + count, count, 0, 32, stream);
    });
  }

  Contender merge() const {
    return with_scratch("cub", [*this](void* scratch, std::size_t& bytes) {
      return cub::DeviceMerge::MergeKeys(scratch, bytes, in, half, in + half, count - half, out, Less{}, stream);
    });
  }

  /// CUB cannot select by rank, so its users sort.
  Contender nth_element() const {
    const auto sorted = allocate_keys(count);
    return {"cub-sort", Role::peer, [*this, sorted, sort = radix_sort(in, sorted.get(), count, stream).call] {
              sort();
              check(cudaMemcpyAsync(out, sorted.get() + half, sizeof(Key), cudaMemcpyDeviceToDevice, stream));
            }};
  }

  Contender select(Job job) const {
    const auto kept = upload<int>(std::vector{-1}, stream);
    Contender peer = with_scratch("cub", [*this, job, kept](void* scratch, std::size_t& bytes) {
      if (job == Job::unique) return cub::DeviceSelect::Unique(scratch, bytes, in, out, kept.get(), count, stream);
      return cub::DevicePartition::If(scratch, bytes, in, out, kept.get(), count, IsOdd{}, stream);
    });
    peer.returned = [*this, kept] { return static_cast<std::size_t>(download(kept.get(), 1, stream).front()); };
    if (job == Job::partition) peer.leeway = Leeway::reversed_rest;
    return peer;
  }

  /// Thrust waits for the count in every call.
  Contender set_intersection() const {
    const auto end = std::make_shared<Key*>(out);
    Contender peer{"thrust", Role::peer, [*this, end, loan = std::make_shared<Loan>()] {
                     *end = thrust::set_intersection(thrust::cuda::par_nosync(*loan).on(stream), in, in + half,
                                                     in + half, in + count, out);
                   }};
    peer.returned = [*this, end] { return static_cast<std::size_t>(*end - out); };
    return peer;
  }

#ifdef BENCH_CUB_SELECTS
  Contender lower_bound() const {
    return with_scratch("cub", [*this](void* scratch, std::size_t& bytes) {
      return cub::DeviceFind::LowerBound(scratch, bytes, in, half, in + half, half, out, Less{},
                                         cuda::stream_ref(stream));
    });
  }

  Contender top_k() const {
    Contender peer = with_scratch("cub-unordered", [*this](void* scratch, std::size_t& bytes) {
      namespace ex = cuda::execution;
      const cuda::std::execution::env environment{
          ex::require(ex::determinism::not_guaranteed, ex::output_ordering::unsorted), cuda::stream_ref(stream)};
      return cub::DeviceTopK::MaxKeys(scratch, bytes, in, out, count, int{kTopKeys}, environment);
    });
    peer.leeway = Leeway::any_order;
    return peer;
  }

  /// The keys are floats here. Like PyTorch's, the results are in order, and ties fall anyhow.
  Contender top_k_of_rows(int rows) const {
    const auto lines = [](auto* first, int length) {
      return cuda::make_strided_iterator(cuda::make_counting_iterator(first), length);
    };
    const auto logits = lines(reinterpret_cast<const float*>(in), kLogitColumns);
    const auto best = lines(reinterpret_cast<float*>(out), kTopLogits);
    const auto where = lines(out + rows * kTopLogits, kTopLogits);
    const auto columns = cuda::make_constant_iterator(cuda::make_counting_iterator(Key{0}));
    Contender peer = with_scratch("cub", [=, *this](void* scratch, std::size_t& bytes) {
      namespace ex = cuda::execution;
      const cuda::std::execution::env environment{
          ex::require(ex::determinism::not_guaranteed, ex::tie_break::unspecified, ex::output_ordering::sorted),
          cuda::stream_ref(stream)};
      return cub::DeviceBatchedTopK::MaxPairs(scratch, bytes, logits, best, columns, where,
                                              cuda::args::constant<int{kLogitColumns}>{},
                                              cuda::args::constant<int{kTopLogits}>{}, rows, environment);
    });
    peer.leeway = Leeway::any_ties;
    return peer;
  }
#endif
};

#ifdef BENCH_CUB_SELECTS
/// CUB's top-k of long rows needs clusters of blocks, and so code for Hopper or later.
bool has_clusters() {
  int version = 0;
  check(cub::PtxVersion(version));
  return version >= 900;
}
#endif

}  // namespace

std::vector<Contender> cub_ordering(const Task& task, const std::byte* in, std::byte* out, cudaStream_t stream) {
  const Calls calls{reinterpret_cast<const Key*>(in), reinterpret_cast<Key*>(out), static_cast<int>(task.count),
                    stream};
  switch (const Job job = task.ordering.job) {
    case Job::sort:
      if (task.cut != Cut::none) return {calls.by_offsets(task)};
      return {task.ordering.visit_key([&]<class T>(T) {
        return radix_sort(reinterpret_cast<const T*>(in), reinterpret_cast<T*>(out), calls.count, stream);
      })};
    case Job::compare:
      return {calls.compare()};
    case Job::pairs:
    case Job::argsort:
      return {calls.pairs(task.ordering.writes_keys())};
    case Job::merge:
      return {calls.merge()};
    case Job::nth_element:
      return {calls.nth_element()};
    case Job::partition:
    case Job::unique:
      return {calls.select(job)};
    case Job::set_intersection:
      return {calls.set_intersection()};
#ifdef BENCH_CUB_SELECTS
    case Job::lower_bound:
      return {calls.lower_bound()};
    case Job::top_k:
      return {calls.top_k()};
    case Job::top_k_of_rows:
      if (!has_clusters()) return {};
      return {calls.top_k_of_rows(static_cast<int>(task.segments()))};
#endif
    default:
      return {};
  }
}

}  // namespace bench
