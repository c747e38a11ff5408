#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "bins.hpp"
#include "host.hpp"
#include "task.hpp"

namespace bench {

/// As Checker, for groupings. Each group must give what its items give alone, in their input order.
class GroupingChecker {
 public:
  /// Takes the task of the checks that follow, with its indices. Returns how many keys differ, if it has keys.
  std::size_t start(const Task& task);

  std::string check(std::span<const std::byte> input, std::span<const std::byte> result, bool exact);

  [[nodiscard]] std::string check_keys(std::span<const std::uint32_t> keys) const;

 private:
  Bins& bins();

  Task task_;
  std::vector<std::uint32_t> used_;  // with keys, the bins that are not empty
  std::optional<HostArray> answers_;

  // Neighbouring tasks have the same indices, which are slow to sort.
  std::tuple<std::size_t, std::size_t, Skew> binned_;
  std::optional<Bins> bins_;
};

}  // namespace bench
