#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "suite.hpp"

namespace bench {

/// A task, with the whole arrays that it reads and writes a part of.
struct CpuTask {
  Task task;
  const std::byte* in;
  std::byte* out;
};

/// A peer that runs on OpenMP's threads.
inline Contender in_team(const char* name, std::function<void()> call) {
  return {name, Role::peer, std::move(call), "openmp"};
}

Contender tbb_peer(const CpuTask& job);
Contender parallel_std_peer(const CpuTask& job);
Contender serial_std_peer(const CpuTask& job);
Contender serial_peer(const CpuTask& job);
Contender openmp_peer(const CpuTask& job);
Contender streaming_copy(const CpuTask& job);

/// A SIMD loop on one thread, and on all, for a task with a polynomial.
Contender serial_polynomial_peer(const CpuTask& job);
Contender openmp_polynomial_peer(const CpuTask& job);

/// OpenMP loops for a task with a cut.
std::vector<Contender> segment_peers(const CpuTask& job);

/// The serial loop for a histogram or a sum into bins, and for a histogram an OpenMP loop with private bins.
std::vector<Contender> grouping_peers(const CpuTask& job);

/// The standard library, its parallel mode in GCC, and vqsort, for an ordering.
std::vector<Contender> ordering_peers(const CpuTask& job);

}  // namespace bench
