// A launch on a CUDA or HIP stream. An Api is one vendor's calls on one kind of kernel handle:
//
//   limits(kernel)                                       a KernelLimits, on the current device
//   allow_shared_bytes(kernel, bytes)                    raises its limit as far as it goes, or throws
//   best_block(kernel, shared_bytes, most_threads)       the block size of the highest occupancy, or 0
//   resident_blocks(kernel, threads, shared_bytes)       how many such blocks the whole device holds at once
//   launch(kernel, grid, block, shared_bytes, stream, arguments)
#pragma once

#include <cstddef>
#include <span>
#include <upsweep/detail/launch_arguments.hpp>
#include <upsweep/detail/launch_policy.hpp>
#include <utility>
#include <vector>

namespace upsweep::detail {

struct KernelLimits {
  int threads;
  int shared_bytes;  ///< Dynamic ones.
};

/// The policy has passed `check_policy`, so its numbers fit the vendors' types.
template <class Api, class Kernel>
void launch_on_stream(Kernel kernel, const ExecutionPolicy& policy, void* stream, void** arguments) {
  const std::size_t shared_bytes = policy.shared_bytes;
  const auto needs_room = [&](int count) {
    if (count > 0) return count;
    throw Error(Errc::invalid_argument, "the device has no room for one block with " + size_text(shared_bytes) +
                                            " shared bytes; lower shared_bytes or block_size");
  };

  const KernelLimits limits = Api::limits(kernel);
  // This comes first, as the occupancy queries heed it. The limit is the function's, so every thread sets the same.
  if (std::cmp_greater(shared_bytes, limits.shared_bytes)) Api::allow_shared_bytes(kernel, shared_bytes);

  const Dim3 block =
      policy.block_size ? *policy.block_size : needs_room(Api::best_block(kernel, shared_bytes, limits.threads));
  check_block(block, static_cast<std::size_t>(limits.threads));
  const Dim3 grid = policy.grid_size
                        ? *policy.grid_size
                        : needs_room(Api::resident_blocks(kernel, static_cast<int>(volume(block)), shared_bytes));
  if (volume(grid) != 0) Api::launch(kernel, grid, block, shared_bytes, stream, arguments);
}

/// The same for a function from a module, whose arguments have lost their types.
template <class Api, class Kernel>
void launch_on_stream(Kernel kernel, const ExecutionPolicy& policy, void* stream, std::span<const Argument> arguments) {
  std::vector<void*> addresses(arguments.size());
  std::vector<void*> values;
  for (const Argument& argument : arguments) {
    void*& address = addresses[values.size()];
    const bool is_buffer = argument.kind == Argument::Kind::buffer;
    if (is_buffer) address = address_or_null(Api::kVendor, *static_cast<const View*>(argument.value));
    values.push_back(is_buffer ? static_cast<void*>(&address) : const_cast<void*>(argument.value));
  }
  launch_on_stream<Api>(kernel, policy, stream, values.data());
}

/// A checked size, as the vendors take it.
constexpr unsigned narrowed(std::size_t size) { return static_cast<unsigned>(size); }

template <class VendorDim3>
VendorDim3 to_vendor(const Dim3& size) {
  return {narrowed(size.x), narrowed(size.y), narrowed(size.z)};
}

}  // namespace upsweep::detail
