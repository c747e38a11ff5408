#include "cpu/threads/copy.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/overlap.hpp"
#include "cpu/threads/workers.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kPieceBytes = 128 << 10;
constexpr std::size_t kFewestSharedBytes = 2 << 20;
constexpr std::size_t kBytesInNanosecond = 8;

// Where the instruction is unknown, it does nothing.
void demote([[maybe_unused]] const std::byte* first, [[maybe_unused]] std::size_t bytes) {
#ifdef __x86_64__
  for (std::size_t at = 0; at < bytes; at += 64) asm volatile("cldemote %0" ::"m"(first[at]));
#endif
}

}  // namespace

void copy_bytes(void* destination, const void* source, std::size_t bytes, Source use) {
  auto* const to = static_cast<std::byte*>(destination);
  const auto* const from = static_cast<const std::byte*>(source);
  if (bytes < kFewestSharedBytes || overlap({to, bytes}, {from, bytes})) {
    std::memmove(destination, source, bytes);
    return;
  }
  Cores cores;
  cores.find();
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(cores.threads(), bytes / kPieceBytes));
  Tickets tickets;
  Crew(cores, threads, Duration(bytes / kBytesInNanosecond)).run([&](unsigned /*rank*/) {
    for (std::size_t at = 0; (at = tickets.draw() * kPieceBytes) < bytes;) {
      const std::size_t size = std::min(kPieceBytes, bytes - at);
      streaming_copy()(to + at, from + at, size);
      if (use == Source::is_rewritten) demote(from + at, size);
    }
    finish_streaming();
  });
}

}  // namespace upsweep::cpu
