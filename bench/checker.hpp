#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "host.hpp"
#include "input.hpp"
#include "task.hpp"

namespace bench {

/// Compares results with <upsweep/reference.hpp>. Each check returns the first difference in words, or "" for none.
class Checker {
 public:
  /// The array must hold a task's input whenever that task is checked.
  explicit Checker(std::span<const std::byte> input) : input_(input), prefixes_(input.size()) {}

  /// Integers must be equal. So must the bits of floats if `exact`; otherwise they may differ by rounding.
  std::string check(const Task& task, std::span<const std::byte> result, bool exact);

  [[nodiscard]] std::string check_copy(std::span<const std::byte> result) const;

 private:
  template <class W>
  std::span<const typename W::Item> prefixes(const Task& task);

  std::span<const std::byte> input_;

  // Every scan and reduce of one stream, of any length, is a part of the stream's inclusive scan.
  HostArray prefixes_;
  std::optional<std::pair<InputKey, std::size_t>> stream_;  // the input and offset that prefixes_ is of
};

}  // namespace bench
