#include "cpu/threads/workers.hpp"

#include <pthread.h>

#include <algorithm>

namespace upsweep::cpu {
namespace {

// OpenMP's threads do not survive a fork, and a child that asks for them hangs. The program may have started them
// itself, so the watch begins as the library loads.
std::atomic<bool> is_forked = false;
const int kWatching = pthread_atfork(nullptr, nullptr, [] { is_forked = true; });

}  // namespace

unsigned Workers::available_threads() {
  if (is_forked || kWatching != 0) return 1;
  // Threads wait for one another's totals, so more of them than processors would only get in each other's way.
  static const int kProcessors = omp_get_num_procs();
  return static_cast<unsigned>(std::min(omp_get_max_threads(), kProcessors));
}

}  // namespace upsweep::cpu
