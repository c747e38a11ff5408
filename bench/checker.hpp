#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "answers.hpp"
#include "task.hpp"

namespace bench {

/// Compares results with the right ones. Each check returns the first difference in words, or "" for none.
class Checker {
 public:
  /// No input or output is larger than `bytes`.
  explicit Checker(std::size_t bytes) : answers_(bytes) {}

  /// Takes the input of the tasks that follow. It stays valid until the next load.
  void load(std::span<const std::byte> input);

  /// Integers must be equal. So must the bits of floats if `exact`; otherwise they may differ by rounding.
  std::string check(const Task& task, std::span<const std::byte> result, bool exact);

  [[nodiscard]] std::string check_copy(std::span<const std::byte> result) const;

  [[nodiscard]] static std::string check_run_keys(const Task& task, std::span<const std::int32_t> keys);

  /// Checks the index of an argmax, or the count that any other task returns.
  [[nodiscard]] std::string check_returned(const Task& task, std::size_t returned) const;

 private:
  std::string check_algorithm(const Task& task, std::span<const float> result, bool exact);

  std::span<const std::byte> input_;
  Answers answers_;
};

}  // namespace bench
