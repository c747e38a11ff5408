#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>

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

  [[nodiscard]] static std::string check_run_keys(const Task& task, std::span<const std::int32_t> keys);

  /// Checks the count of a copy_if, or the index of an argmax.
  [[nodiscard]] std::string check_returned(const Task& task, std::size_t returned) const;

 private:
  [[nodiscard]] std::string check_algorithm(const Task& task, std::span<const std::byte> bytes, bool exact) const;

  template <class W>
  std::span<const typename W::Item> prefixes(const Task& task);

  std::span<const std::byte> input_;

  // Every scan and reduce of one stream, of any length, is a part of the stream's inclusive scan. The same holds for
  // the segments of one cut.
  HostArray prefixes_;
  using Stream = std::tuple<InputKey, std::size_t, Cut, std::size_t, std::size_t>;
  std::optional<Stream> stream_;  // what prefixes_ is of: the input and offset, and any cut with its width and count
};

}  // namespace bench
