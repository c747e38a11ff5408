// libgomp is not instrumented, so TSan cannot see that a parallel region starts after what came before it, and ends
// before what follows. This stands in front of libgomp and tells TSan of those two edges. It adds none between the
// threads of a region, so their races still show.
//
// It is built without TSan, as a thread reads its Region before it has been ordered after the writer.

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

namespace {

using Body = void (*)(void*);

/// TSan knows an edge by an address, which is all that `fork` and `join` are for.
struct Region {
  Body body;
  void* data;
  char fork = 0;
  char join = 0;
};

void run_thread(void* address) {
  Region& region = *static_cast<Region*>(address);
  __tsan_acquire(&region.fork);
  region.body(region.data);
  __tsan_release(&region.join);
}

}  // namespace

/// What GCC calls for `#pragma omp parallel`.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage)
extern "C" [[gnu::visibility("default")]] void GOMP_parallel(Body body, void* data, unsigned threads, unsigned flags) {
  // A static would have a guard, which TSan would take for an edge between callers.
  thread_local const auto libgomp = reinterpret_cast<decltype(&GOMP_parallel)>(dlsym(RTLD_NEXT, "GOMP_parallel"));
  Region region{body, data};
  __tsan_release(&region.fork);
  libgomp(run_thread, &region, threads, flags);
  __tsan_acquire(&region.join);
}
