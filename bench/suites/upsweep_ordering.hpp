#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <upsweep/upsweep.hpp>

#include "suite.hpp"

namespace bench {

/// Upsweep's input and outputs for the orderings of one array of keys.
template <class T>
class KeyArrays {
 public:
  KeyArrays(const upsweep::Queue& q, std::span<const std::byte> input);

  /// Any offsets or values are uploaded now.
  Contender bind(const Task& task);

  /// As Suite::collect, for the task that was bound last. Its output starts at the array's first byte.
  void collect(const std::function<void()>& run, std::size_t first, std::span<std::byte> result);

 private:
  upsweep::Queue q_;
  upsweep::Buffer<T> in_;
  upsweep::Buffer<T> keys_;
  upsweep::Buffer<std::uint32_t> positions_;
  Task task_;
  upsweep::Scalar<T> median_;
};

}  // namespace bench
