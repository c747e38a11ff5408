// The whole jobs in Thrust. They are in one file so that its sort is compiled once.

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform_scan.h>

#include <cuda/std/functional>
#include <memory>
#include <stdexcept>
#include <utility>

#include "jobs/peers.hpp"

namespace bench {
namespace {

using job::U32;
using Wide = unsigned long long;  // as the atomics take it

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// From the stream's pool, which `peer_of` tells to keep its memory.
struct Cached {
  using value_type = char;

  static char* allocate(std::size_t bytes) {
    char* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, nullptr));
    return memory;
  }
  static void deallocate(void* memory, std::size_t /*bytes*/ = 0) { cudaFreeAsync(memory, nullptr); }
};

auto policy() { return thrust::cuda::par_nosync(Cached()); }

/// Unlike a device_vector, it is not cleared and waits for nothing.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size)
      : items_(reinterpret_cast<T*>(Cached::allocate(size * sizeof(T))), [](T* items) { Cached::deallocate(items); }),
        size_(size) {}
  explicit Array(const std::vector<T>& items) : Array(items.size()) {
    check(cudaMemcpy(get(), items.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  T* get() const { return items_.get(); }
  T* end() const { return get() + size_; }
  void set_bytes(int byte) const { check(cudaMemsetAsync(get(), byte, size_ * sizeof(T))); }
  std::vector<T> download() const {
    std::vector<T> items(size_);
    check(cudaMemcpy(items.data(), get(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return items;
  }

 private:
  std::shared_ptr<T> items_;
  std::size_t size_ = 0;
};

const thrust::counting_iterator<U32> kIndices(0);

template <class F>
void for_each_index(U32 count, F f) {
  thrust::for_each_n(policy(), kIndices, count, f);
}

/// Where each of the values from 0 starts among the sorted keys.
void find_starts(const Array<U32>& keys, const Array<U32>& starts) {
  thrust::lower_bound(policy(), keys.get(), keys.end(), kIndices, kIndices + (starts.end() - starts.get()),
                      starts.get());
}

/// One pass filters, joins and adds in fixed point. There are copies of the sums, to spread the busy cities' atomics.
job::table::Best<Array> run(const job::table::Shape& shape, const job::table::Tables<Array>& in) {
  using namespace job::table;
  const Array<Wide> table(shape.slots());
  const U32 mask = shape.slots() - 1;
  const int shift = shape.hash_shift();
  table.set_bytes(0);
  for_each_index(shape.customers,
                 [=, slots = table.get(), keys = in.keys.get(), cities = in.cities.get()] __device__(U32 i) {
                   const Wide entry = Wide{keys[i]} << 32 | cities[i];
                   for (U32 at = keys[i] * kHashFactor >> shift; atomicCAS(slots + at, 0, entry) != 0;)
                     at = (at + 1) & mask;
                 });

  const U32 cities = shape.cities;
  const U32 copies = std::bit_floor(std::clamp((1U << 20) / cities, 1U, 64U));
  const Array<Wide> sums(copies * cities);
  sums.set_bytes(0);
  for_each_index(shape.sales, [=, slots = table.get(), units = sums.get(), days = in.days.get(), kept = shape.days,
                               buyers = in.buyers.get(), amounts = in.amounts.get()] __device__(U32 i) {
    if (days[i] >= kept) return;
    const U32 key = buyers[i];
    const auto amount = static_cast<Wide>(amounts[i] / kUnit);
    for (U32 at = key * kHashFactor >> shift;; at = (at + 1) & mask) {
      const Wide slot = slots[at];
      if (slot == 0) return;
      if (slot >> 32 != key) continue;
      atomicAdd(units + (i & (copies - 1)) * cities + static_cast<U32>(slot), amount);
      return;
    }
  });

  // The bits of a float that is not negative have its order.
  const Array<U32> keys(cities);
  const Array<U32> order(cities);
  for_each_index(cities, [=, units = sums.get(), keys = keys.get(), order = order.get()] __device__(U32 city) {
    Wide sum = 0;
    for (U32 copy = 0; copy < copies; ++copy) sum += units[copy * cities + city];
    keys[city] = ~__float_as_uint(static_cast<float>(sum) * kUnit);
    order[city] = city;
  });
  thrust::stable_sort_by_key(policy(), keys.get(), keys.end(), order.get());
  const Best<Array> best{Array<float>(kBest), Array<U32>(kBest)};
  for_each_index(kBest, [keys = keys.get(), order = order.get(), totals = best.totals.get(),
                         cities = best.cities.get()] __device__(U32 i) {
    totals[i] = __uint_as_float(~keys[i]);
    cities[i] = order[i];
  });
  return best;
}

/// A scan lays the frontier's arcs end to end. A thread searches it for its first arc, and takes every 32nd from there.
void search(const job::graph::Shape& shape, const U32* root, const job::graph::Graph<Array>& g) {
  using job::graph::kUnreached;
  constexpr U32 kTurns = 8;
  const Array<U32> reached(shape.vertices());
  const Array<U32> ends(shape.vertices());
  const Array<U32> tail(1);
  const U32* const offsets = g.offsets.get();
  const auto reach = [depths = g.depths.get(), queue = reached.get(), tail = tail.get()] __device__(U32 v, int depth) {
    if (depths[v] == kUnreached && atomicCAS(depths + v, kUnreached, depth) == kUnreached)
      queue[atomicAdd(tail, 1)] = v;
  };
  g.depths.set_bytes(kUnreached);
  tail.set_bytes(0);
  for_each_index(1, [=] __device__(U32) { reach(*root, 0); });
  int depth = 1;
  for (U32 head = 0, end = 1; head != end; head = std::exchange(end, tail.download()[0]), ++depth) {
    const U32 count = end - head;
    const U32* const frontier = reached.get() + head;
    const auto degree = [=] __host__ __device__(U32 v) { return offsets[v + 1] - offsets[v]; };
    thrust::transform_inclusive_scan(policy(), frontier, frontier + count, ends.get(), degree, cuda::std::plus());
    U32 arcs = 0;
    check(cudaMemcpy(&arcs, ends.get() + count - 1, sizeof arcs, cudaMemcpyDeviceToHost));
    const U32 warps = (arcs + 32 * kTurns - 1) / (32 * kTurns);
    for_each_index(32 * warps, [=, ends = ends.get(), neighbours = g.neighbours.get()] __device__(U32 i) {
      const U32 first = i / 32 * 32 * kTurns + i % 32;
      auto at = static_cast<U32>(thrust::upper_bound(thrust::seq, ends, ends + count, first) - ends);
      for (U32 arc = first; arc < min(first + 32 * kTurns, arcs); arc += 32) {
        while (ends[at] <= arc) ++at;
        reach(neighbours[offsets[frontier[at] + 1] - (ends[at] - arc)], depth);
      }
    });
  }
}

job::graph::Graph<Array> run(const job::graph::Shape& shape, const job::graph::Edges<Array>& in) {
  using namespace job::graph;
  const U32 n = shape.vertices();
  const Graph<Array> g{Array<U32>(n + 1), Array<U32>(shape.arcs()), Array<int>(n), Array<float>(n)};
  const Array<U32> sources(shape.arcs());
  for_each_index(shape.arcs() / 2,
                 [edges = reinterpret_cast<uint2*>(in.ends.get()), from = reinterpret_cast<uint2*>(sources.get()),
                  to = reinterpret_cast<uint2*>(g.neighbours.get())] __device__(U32 i) {
                   const uint2 edge = edges[i];
                   from[i] = edge;
                   to[i] = {edge.y, edge.x};
                 });
  thrust::stable_sort_by_key(policy(), sources.get(), sources.end(), g.neighbours.get());
  find_starts(sources, g.offsets);
  search(shape, in.ends.get(), g);

  // Only the vertices that have arcs get a sum.
  const Array<U32> linked(n);
  const Array<float> sums(n);
  const Array<float> shares(n);
  const float least = shape.least_rank();
  const auto set_rank = [ranks = g.ranks.get(), shares = shares.get(), offsets = g.offsets.get()] __device__(
                            U32 v, float rank) {
    const U32 degree = offsets[v + 1] - offsets[v];
    ranks[v] = rank;
    shares[v] = rank / static_cast<float>(degree);
  };
  for_each_index(n, [=, offsets = g.offsets.get()] __device__(U32 v) {
    set_rank(v, offsets[v] == offsets[v + 1] ? least : 1 / static_cast<float>(n));
  });
  for (U32 round = 0; round < shape.rounds; ++round) {
    const auto given = thrust::make_permutation_iterator(shares.get(), g.neighbours.get());
    const U32* const end =
        thrust::reduce_by_key(policy(), sources.get(), sources.end(), given, linked.get(), sums.get()).first;
    for_each_index(static_cast<U32>(end - linked.get()),
                   [=, linked = linked.get(), sums = sums.get()] __device__(U32 i) {
                     set_rank(linked[i], least + kDamping * sums[i]);
                   });
  }
  return g;
}

/// A thread totals a cell's corners, and adds them to the grid by float atomics. Their order, and so the bits, may
/// vary.
void deposit(U32 side, const job::particles::Grid<Array>& g) {
  g.charges.set_bytes(0);
  for_each_index(side * side * side, [=, sorted = g.sorted.get(), starts = g.starts.get(),
                                      charges = g.charges.get()] __device__(U32 cell) {
    const auto share = [](float at, U32 is_upper) { return is_upper ? at - floorf(at) : 1 - (at - floorf(at)); };
    const U32 first = starts[cell];
    const U32 end = starts[cell + 1];
    if (first == end) return;
    float corners[8] = {};
    for (U32 i = first; i < end; ++i) {
      const job::particles::Particle p = sorted[i];
      for (U32 k = 0; k < 8; ++k)
        corners[k] += p.charge * share(p.z, k / 4) * share(p.y, k / 2 % 2) * share(p.x, k % 2);
    }
    for (U32 k = 0; k < 8; ++k) atomicAdd(charges + cell + (k / 4 * side + k / 2 % 2) * side + k % 2, corners[k]);
  });
}

job::particles::Grid<Array> run(const job::particles::Shape& shape, const job::particles::Cloud<Array>& in) {
  using namespace job::particles;
  const U32 n = shape.particles;
  const U32 side = shape.side();
  const Grid<Array> g{Array<Particle>(n), Array<U32>(shape.cells() + 1), Array<U32>(n), Array<U32>(n),
                      Array<float>(shape.cells())};
  const Array<U32> keys(n);
  const Array<U32> order(n);
  const Particle* const particles = in.particles.get();
  Particle* const sorted = g.sorted.get();
  U32* const cells = keys.get();
  for_each_index(n, [=, order = order.get()] __device__(U32 i) {
    const Particle p = particles[i];
    cells[i] = (static_cast<U32>(p.z) * side + static_cast<U32>(p.y)) * side + static_cast<U32>(p.x);
    order[i] = i;
  });
  thrust::stable_sort_by_key(policy(), keys.get(), keys.end(), order.get());
  for_each_index(n, [=, order = order.get()] __device__(U32 i) { sorted[i] = particles[order[i]]; });
  find_starts(keys, g.starts);

  for_each_index(n, [=, starts = g.starts.get(), counts = g.counts.get(), nearest = g.nearest.get()] __device__(U32 i) {
    const Particle p = sorted[i];
    U32 count = 0;
    U32 best = i;
    float least = 1;
    for (U32 row = 0; row < 9; ++row) {
      const U32 first = cells[i] + ((row / 3 - 1) * side + row % 3 - 1) * side - 1;
      for (U32 j = starts[first], end = starts[first + 3]; j < end; ++j) {
        const Particle other = sorted[j];
        const float dx = other.x - p.x;
        const float dy = other.y - p.y;
        const float dz = other.z - p.z;
        const float square = fmaf(dx, dx, fmaf(dy, dy, dz * dz));
        count += square < 1 ? 1 : 0;
        if (square < least && j != i) least = square, best = j;
      }
    }
    counts[i] = count - 1;
    nearest[i] = best;
  });

  deposit(side, g);
  return g;
}

auto peer_of(const auto& shape, const auto& on_host) {
  cudaMemPool_t pool = nullptr;
  std::uint64_t everything = UINT64_MAX;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything));

  const auto in = job::copied<Array>(on_host, [](const auto& items) { return Array(items); });
  const auto out = std::make_shared<decltype(run(shape, in))>();
  const auto result = [=] {
    return job::copied<std::vector>(*out, [](const auto& array) { return array.download(); });
  };
  const auto run_to_end = [=] {
    *out = {};
    *out = run(shape, in);
    check(cudaStreamSynchronize(nullptr));
  };
  return Peer<decltype(result())>{run_to_end, result};
}

}  // namespace

TablePeer thrust_peer(const job::table::Shape& shape, const job::table::Tables<std::vector>& in) {
  return peer_of(shape, in);
}

GraphPeer thrust_peer(const job::graph::Shape& shape, const job::graph::Edges<std::vector>& in) {
  return peer_of(shape, in);
}

ParticlesPeer thrust_peer(const job::particles::Shape& shape, const job::particles::Cloud<std::vector>& in) {
  return peer_of(shape, in);
}

}  // namespace bench
