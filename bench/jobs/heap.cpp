// Gives the serial code's vectors the huge pages that the CPU backend asks for.

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kFewestHugeBytes = 4 << 20;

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
