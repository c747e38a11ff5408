// Gathers and scatters, with their bounds checks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"

namespace upsweep::cpu {

struct IndexedAccess {
  const backend::Launch& launch;
  const backend::Binding& buffer;
  const std::uint64_t* indices;
  const std::uint8_t* mask;  ///< The items to do it for. Null for all.
  std::size_t count;
  std::size_t stride;  ///< Of the buffer's items, in bytes.
  std::size_t offset;  ///< Within one.
  ir::Cause cause;
};

/// With null `fallbacks`, an index out of range gives 0 and is reported.
void gather(ir::Type type, const IndexedAccess& access, const void* fallbacks, void* out);
void scatter(ir::Type type, const IndexedAccess& access, const void* values);
/// Only an exchange reads `expected`.
void atomic(const ir::Node& node, const IndexedAccess& access, const void* values, const void* expected, void* earlier,
            bool is_alone);

/// Keeps the launch's first fault.
void report(const backend::Launch& launch, ir::Cause cause, std::uint64_t index, std::uint64_t count);

inline std::byte* address_of(const backend::Binding& buffer) {
  return static_cast<std::byte*>(buffer.handle) + buffer.offset;
}

/// A buffer of which only the part from byte `first` on exists, and lies at `memory`.
inline backend::Binding moved_binding(std::byte* memory, std::uint64_t first, std::uint64_t count) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): its start is no address
  return {reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(memory) - first), 0, count};
}

}  // namespace upsweep::cpu
