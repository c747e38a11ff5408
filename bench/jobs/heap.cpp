// Gives the serial code's vectors the huge pages that the CPU backend asks for. The heap also keeps what is freed, so
// that neither pays for a page's first touch in a later run.

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kFewestHugeBytes = 4 << 20;

[[maybe_unused]] const bool kKeepsMemory = mallopt(M_MMAP_MAX, 0) != 0 && mallopt(M_TRIM_THRESHOLD, -1) != 0;

}  // namespace

void* operator new(std::size_t bytes) {
  void* const memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (void* page = memory; bytes >= kFewestHugeBytes && std::align(kPage, 0, page, bytes) != nullptr)
    madvise(page, bytes, MADV_HUGEPAGE);
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

// glibc's own aligned blocks, once freed, are too small to serve the same request again.
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  std::size_t room = bytes + static_cast<std::size_t>(alignment);
  void* const block = operator new(sizeof(void*) + room);
  void* memory = static_cast<char*>(block) + sizeof(void*);
  static_cast<void**>(std::align(static_cast<std::size_t>(alignment), bytes, memory, room))[-1] = block;
  return memory;
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  if (memory != nullptr) operator delete(static_cast<void**>(memory)[-1]);
}
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t alignment) noexcept {
  operator delete(memory, alignment);
}
