#include "cpu/threads/copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cpu/threads/workers.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kPieceBytes = 128 << 10;
constexpr std::size_t kFewestSharedBytes = 2 << 20;
constexpr std::size_t kBytesInNanosecond = 8;

bool overlap(const void* a, const void* b, std::size_t bytes) {
  const auto [low, high] = std::minmax({reinterpret_cast<std::uintptr_t>(a), reinterpret_cast<std::uintptr_t>(b)});
  return high - low < bytes;
}

// Where the instruction is unknown, it does nothing.
void demote([[maybe_unused]] const std::byte* first, [[maybe_unused]] std::size_t bytes) {
#ifdef __x86_64__
  for (std::size_t at = 0; at < bytes; at += 64) asm volatile("cldemote %0" ::"m"(first[at]));
#endif
}

}  // namespace

void copy_bytes(void* destination, const void* source, std::size_t bytes, Source use) {
  if (bytes < kFewestSharedBytes || overlap(destination, source, bytes)) {
    std::memmove(destination, source, bytes);
    return;
  }
  Cores cores;
  cores.find();
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(cores.threads(), bytes / kPieceBytes));
  Tickets tickets;
  Crew(cores, threads, Duration(bytes / kBytesInNanosecond)).run([&](unsigned /*rank*/) {
    for (std::size_t at = 0; (at = tickets.draw() * kPieceBytes) < bytes;) {
      const auto* const from = static_cast<const std::byte*>(source) + at;
      const std::size_t size = std::min(kPieceBytes, bytes - at);
      streaming_copy()(static_cast<std::byte*>(destination) + at, from, size);
      if (use == Source::is_rewritten) demote(from, size);
    }
    finish_streaming();
  });
}

}  // namespace upsweep::cpu
