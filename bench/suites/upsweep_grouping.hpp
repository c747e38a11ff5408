#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <upsweep/upsweep.hpp>

#include "suite.hpp"

namespace bench {

/// Upsweep's input and output for the groupings of one array of values.
template <class T>
class GroupedArrays {
 public:
  GroupedArrays(const upsweep::Queue& q, std::span<const std::byte> input);

  /// Any indices, keys or ranges are put on the device now.
  Contender bind(const Task& task);

  /// As Suite::collect, for the task that was bound last. Its output starts at the array's first byte.
  void collect(const std::function<void()>& run, std::size_t first, std::span<std::byte> result);

 private:
  template <class Out>
  upsweep::Buffer<Out> new_output(std::size_t count);

  upsweep::Queue q_;
  upsweep::Buffer<T> in_;
  std::function<void(const std::function<void()>&, std::span<std::byte>)> collect_;
};

}  // namespace bench
