#include "cpu/threads/cores.hpp"

#include <omp.h>
#include <sys/resource.h>
#include <xxhash.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "support/text.hpp"

namespace upsweep::cpu {
namespace {

/// The number of threads that OpenMP gives if nobody sets one, or else 0. It counts the processors that the program had
/// as it started, and so is no limit for a later call.
const int kUnsetThreads = detail::environment("OMP_NUM_THREADS").empty() ? omp_get_num_procs() : 0;

int most_openmp_threads() {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  const int asked = omp_get_max_threads();
  return std::min(asked == kUnsetThreads ? INT_MAX : asked, omp_get_thread_limit());
}

}  // namespace

void Cores::find() {
  if (sched_getaffinity(0, sizeof set_, set_.data()) != 0) set_ = {};
  add_openmp_places();
  fingerprint_ = XXH3_64bits(set_.data(), sizeof set_);
  count_ = static_cast<unsigned>(CPU_COUNT_S(sizeof set_, set_.data()));
  threads_ = most_threads();
  found_at_ = Clock::now();
  if (threads_ > 1) priority_ = 64 * (sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) + getpriority(PRIO_PROCESS, 0);
}

void Cores::refresh() {
  if (Clock::now() - found_at_ > std::chrono::microseconds(100) || most_threads() != threads_) find();
}

unsigned Cores::most_threads() const {
  return std::max(std::min(count_, static_cast<unsigned>(most_openmp_threads())), 1U);
}

Cores Cores::only(std::size_t core) {
  Cores one;
  CPU_SET_S(core, sizeof set_, one.set_.data());
  return one;
}

// With OMP_PROC_BIND, OpenMP pins the program's thread to one place, but means its work for all of them.
void Cores::add_openmp_places() {
  if (omp_get_proc_bind() == omp_proc_bind_false) return;
  std::vector<int> cores;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    cores.resize(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET_S(static_cast<std::size_t>(core), sizeof set_, set_.data());
  }
}

std::size_t Cores::first_from(std::size_t core) const {
  while (!CPU_ISSET_S(core, sizeof set_, set_.data())) ++core;
  return core;
}

void Cores::confine(pthread_t thread) const { pthread_setaffinity_np(thread, sizeof set_, set_.data()); }

}  // namespace upsweep::cpu
