// The shape of a launch, and the checks on it that hold for every device.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <upsweep/error.hpp>

namespace upsweep {

/// A size in up to three dimensions. An integer converts to it, as does a vendor's `dim3`.
struct Dim3 {
  std::size_t x;
  std::size_t y;
  std::size_t z;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X width, Y height = 1, Z depth = 1)
      : x(static_cast<std::size_t>(width)), y(static_cast<std::size_t>(height)), z(static_cast<std::size_t>(depth)) {}

  template <class Other>
    requires std::integral<decltype(Other::x)> && std::integral<decltype(Other::y)> && std::integral<decltype(Other::z)>
  constexpr Dim3(const Other& other) : Dim3(other.x, other.y, other.z) {}

  friend bool operator==(const Dim3&, const Dim3&) = default;
};

/// How many threads a launch has. A size that is left unset is chosen to fill the device, whatever the amount of work,
/// so the kernel must then loop over its items, as `grid_stride` does.
struct ExecutionPolicy {
  // NOLINTBEGIN(readability-redundant-member-init): without them, GCC warns of each field that a caller leaves out
  std::optional<Dim3> grid_size = {};   ///< In blocks. A grid of none runs nothing.
  std::optional<Dim3> block_size = {};  ///< In threads.
  // NOLINTEND(readability-redundant-member-init)
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory for each block.
};

namespace detail {

/// No vendor's limit is higher, and each of their calls can be given a number this large.
inline constexpr std::size_t kLargestExtent = INT32_MAX;

/// Saturates, so that no product passes for a small one.
constexpr std::size_t times_or_most(std::size_t a, std::size_t b) {
  return a != 0 && b > SIZE_MAX / a ? SIZE_MAX : a * b;
}

constexpr std::size_t volume(const Dim3& size) { return times_or_most(times_or_most(size.x, size.y), size.z); }

/// A negative number that was given for a size is shown as it was written.
inline std::string size_text(std::size_t size) { return std::to_string(static_cast<std::ptrdiff_t>(size)); }

inline std::string size_text(const Dim3& size) {
  std::string text = size_text(size.x);
  if (size.y != 1 || size.z != 1) text += " x " + size_text(size.y);
  if (size.z != 1) text += " x " + size_text(size.z);
  return text;
}

/// What a vendor was asked to do, for the message if it refuses.
inline std::string launch_text(const Dim3& grid, const Dim3& block, std::size_t shared_bytes) {
  return "launching " + size_text(grid) + " blocks of " + size_text(block) + " threads with " +
         size_text(shared_bytes) + " shared bytes";
}

inline void check_extents(const char* field, const Dim3& size, std::size_t least) {
  for (const std::size_t extent : {size.x, size.y, size.z}) {
    if (extent >= least && extent <= kLargestExtent) continue;
    throw Error(Errc::invalid_argument, std::string(field) + " is " + size_text(size) + ", but must be from " +
                                            size_text(least) + " to " + size_text(kLargestExtent));
  }
}

inline void check_policy(const ExecutionPolicy& policy) {
  const Dim3 grid = policy.grid_size.value_or(1);
  const Dim3 block = policy.block_size.value_or(1);
  check_extents("grid_size", grid, 0);
  check_extents("block_size", block, 1);
  if (policy.shared_bytes != 0) check_extents("shared_bytes", policy.shared_bytes, 0);
  if (volume(block) > kLargestExtent || times_or_most(volume(grid), volume(block)) == SIZE_MAX) {
    throw Error(Errc::invalid_argument,
                size_text(grid) + " blocks of " + size_text(block) + " threads are too many; use up::grid_stride");
  }
}

inline void check_block(const Dim3& block, std::size_t most_threads) {
  if (volume(block) <= most_threads) return;
  throw Error(Errc::invalid_argument, "block_size is " + size_text(block) + ", but this kernel can have at most " +
                                          size_text(most_threads) +
                                          " threads in a block here; lower it, or leave it unset");
}

/// The error for a status, given by name, that a vendor returned while doing `action`.
inline Error launch_error(Errc code, const std::string& action, const std::string& status) {
  const char* remedy = "an earlier call may be the cause, and UPSWEEP_SYNC=1 shows which";
  if (code == Errc::invalid_argument) remedy = "check that the kernel, its arguments and the policy suit this device";
  if (code == Errc::unsupported) remedy = "compile the kernel for this GPU's architecture";
  if (code == Errc::out_of_memory) remedy = "free some buffers";
  return {code, action + " failed: " + status + "; " + remedy};
}

}  // namespace detail
}  // namespace upsweep
