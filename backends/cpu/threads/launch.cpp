// The threads on which `launch` and `launch_kernel` run the user's own code.

#include <algorithm>
#include <atomic>
#include <exception>
#include <upsweep/detail/launch_threads.hpp>

#include "cpu/threads/crew.hpp"

namespace upsweep::detail {
namespace {

// It is kept here, and not in the header, so that a kernel in another shared library sees the same one.
thread_local ThreadPlace current_place{0, 1};

}  // namespace

std::size_t host_thread_limit() {
  cpu::Cores cores;
  cores.find();
  return cores.threads();
}

ThreadPlace host_thread_place() { return current_place; }

void run_host_threads(std::size_t count, void (*body)(const void*), const void* context) {
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  cpu::Cores cores;
  if (count > 1) cores.find();
  cpu::Crew crew(cores, static_cast<unsigned>(std::min<std::size_t>(count, cores.threads())), std::nullopt);
  crew.run([&](unsigned rank) {
    const ThreadPlace outer = current_place;
    const Share<std::size_t, false> share(count, {rank, crew.size()});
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
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace upsweep::detail
