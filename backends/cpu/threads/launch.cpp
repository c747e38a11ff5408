// The threads on which `launch` and `launch_kernel` run the user's own code.

#include <algorithm>
#include <atomic>
#include <exception>
#include <upsweep/detail/launch_threads.hpp>

#include "cpu/threads/workers.hpp"

namespace upsweep::detail {
namespace {

// It is kept here, and not in the header, so that a kernel in another shared library sees the same one.
thread_local ThreadPlace current_place{0, 1};

}  // namespace

std::size_t host_thread_limit() { return cpu::Workers::available_threads(); }

ThreadPlace host_thread_place() { return current_place; }

void run_host_threads(std::size_t count, void (*body)(const void*), const void* context) {
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto run_share = [&](int worker, int workers) {
    const ThreadPlace outer = current_place;
    const Share<std::size_t, false> share(count, {static_cast<std::size_t>(worker), static_cast<std::size_t>(workers)});
    try {
      for (const std::size_t index : share) {
        if (has_failed.load(std::memory_order_relaxed)) break;
        current_place = {index, count};
        body(context);
      }
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
    current_place = outer;
  };

  const auto workers = static_cast<int>(std::min(count, host_thread_limit()));
  if (workers <= 1) {
    run_share(0, 1);
  } else {
#pragma omp parallel num_threads(workers)
    run_share(omp_get_thread_num(), omp_get_num_threads());
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace upsweep::detail
