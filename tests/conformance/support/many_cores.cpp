// Preloaded, it makes any machine seem to have 16 processors.

#include <pthread.h>
#include <sched.h>

#include <cstddef>

namespace {

int give_sixteen(std::size_t bytes, cpu_set_t* set) {
  CPU_ZERO_S(bytes, set);
  for (std::size_t core = 0; core < 16; ++core) CPU_SET_S(core, bytes, set);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
[[gnu::visibility("default")]] int sched_getaffinity(pid_t /*thread*/, std::size_t bytes, cpu_set_t* set) noexcept {
  return give_sixteen(bytes, set);
}

[[gnu::visibility("default")]] int pthread_getaffinity_np(pthread_t /*thread*/, std::size_t bytes,
                                                          cpu_set_t* set) noexcept {
  return give_sixteen(bytes, set);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
