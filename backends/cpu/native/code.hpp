// What compiled code and the backend see of each other. kernels/prelude.h has the same in C.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"

namespace upsweep::cpu {

inline constexpr std::size_t kNativeGranule = 256;

struct NativeContext {
  const backend::Binding* buffers;
  const std::uint64_t* arguments;
  const backend::Launch* launch;
  void (*report)(const backend::Launch* launch, std::uint32_t cause, std::uint64_t index, std::uint64_t count);
  bool is_alone;
};

/// Runs a routine over `count` items from `first` on. `in` holds an array for each parameter, and `out` one for each of
/// Loops::outputs. `scratch` is laid out as Loops says.
using TileFunction = void (*)(const NativeContext* context, std::uint64_t first, std::uint64_t count,
                              std::byte* const* in, std::byte* const* out, std::byte* scratch);

/// Some rows of a strip of columns. Each accumulator is an array for each field.
struct NativeStrip {
  std::uint64_t index;  ///< Of the first item.
  std::uint64_t stride;
  std::uint64_t width;
  std::uint64_t rows;
  std::uint64_t pitch;
  /// Two arrays, `pitch` apart, for each binary digit of `rows`. The first is left with the total of that block.
  std::byte* const* room;
  /// For a scan: the prefixes before the rows, or null for none; what an exclusive scan stores in the first row; and,
  /// unless it is null, the prefixes after the rows, which are then a power of two from 16.
  std::byte* const* before = nullptr;
  std::byte* const* shown = nullptr;
  std::byte* const* after = nullptr;
  void (*stream)(void* destination, const void* source, std::size_t bytes) = nullptr;  ///< See Context::streaming.
  bool is_cold = false;
  std::uint64_t lead = 0;  ///< It prefetches what lies so many items after these rows' own.
};

/// A kernel's compiled functions. Each is null where the interpreter does as well.
struct NativeCode {
  TileFunction load = nullptr;
  TileFunction store = nullptr;
  TileFunction combine = nullptr;
  TileFunction order = nullptr;
  TileFunction load_second = nullptr;
  TileFunction offset = nullptr;
  TileFunction flat_load = nullptr;
  /// These do for any operator what the FusedSteps of the same names do, on a multiple of kNativeGranule items.
  /// Without `has_first`, the first coarse prefix stands for nothing.
  void (*totals)(const NativeContext* context, std::byte* const* items, std::byte* const* totals,
                 std::uint64_t count) = nullptr;
  void (*prefixes)(const NativeContext* context, std::byte* const* items, std::byte* const* coarse,
                   std::byte* const* fine, std::uint64_t count, bool has_first) = nullptr;
  /// The same on any multiple of 16 items from `first`, which they load and store themselves.
  void (*group_totals)(const NativeContext* context, std::uint64_t first, std::uint64_t count,
                       std::byte* const* totals) = nullptr;
  void (*group_scan)(const NativeContext* context, std::uint64_t first, std::uint64_t count,
                     std::byte* const* coarse) = nullptr;
  /// These load the items themselves, and the second stores the results.
  void (*strip_totals)(const NativeContext* context, const NativeStrip* strip) = nullptr;
  void (*strip_scan)(const NativeContext* context, const NativeStrip* strip) = nullptr;
  /// Does what RaggedSteps::reduce would, and loads the items itself. The starts count from `origin`. It
  /// gives up, and returns false, at an index that is out of range.
  bool (*segment_totals)(const NativeContext* context, std::uint64_t origin, const std::uint32_t* starts,
                         const std::uint32_t* lengths, std::uint64_t count, std::byte* const* start,
                         std::byte* const* seed, std::byte* const* totals) = nullptr;
};

inline constexpr NativeCode kNoNativeCode;

}  // namespace upsweep::cpu
