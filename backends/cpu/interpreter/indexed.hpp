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
void atomic_add(ir::Type type, const IndexedAccess& access, const void* values, void* earlier, bool is_alone);

/// Keeps the launch's first fault.
void report(const backend::Launch& launch, ir::Cause cause, std::uint64_t index, std::uint64_t count);

inline std::byte* address_of(const backend::Binding& buffer) {
  return static_cast<std::byte*>(buffer.handle) + buffer.offset;
}

}  // namespace upsweep::cpu
