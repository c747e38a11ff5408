// A stretch of a long array, summed up by the totals of its largest aligned blocks. Two that meet merge into one, by
// the very operations that a single call on both would do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compose/results.hpp"

namespace upsweep::detail {

/// 2^height items, from a multiple of that.
struct Block {
  std::uint64_t start;
  std::uint64_t height;

  [[nodiscard]] std::uint64_t size() const { return std::uint64_t{1} << height; }
  [[nodiscard]] std::uint64_t end() const { return start + size(); }
  /// Whether it ends a larger block. A stretch has some such blocks, each larger than the last, and then the others.
  [[nodiscard]] bool is_rising() const { return (start >> height & 1) != 0; }
  /// Its place in a Summary's table.
  [[nodiscard]] std::uint64_t entry() const { return 2 * height + (start >> height & 1); }
};

inline constexpr std::size_t kSummaryEntries = 128;

struct Summary {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  View table;  ///< Of kSummaryEntries accumulators. Only the entries of `blocks` mean anything.

  [[nodiscard]] std::vector<Block> blocks() const;
};

/// How a table holds accumulators.
class TableFormat {
 public:
  TableFormat() = default;
  explicit TableFormat(std::span<const Type> fields);

  [[nodiscard]] std::size_t entry_bytes() const { return bytes_; }

  Refs read(Trace& trace, const View& table, Index entry) const;
  void write(Trace& trace, const View& table, Index entry, std::span<const Ref> fields) const;

 private:
  [[nodiscard]] Format format() const { return {members_.data(), static_cast<std::uint16_t>(members_.size()), bytes_}; }

  std::vector<Member> members_;
  std::uint16_t bytes_ = 0;
};

/// Records a kernel of one item that adds `right` to the table of `left`, which it must follow. If `prefixes` has
/// storage, `left` begins the array, and the kernel writes there the prefix before each block of `right` and after the
/// last.
void record_merge(Trace& trace, const Call& call, const TableFormat& format, const Summary& left, const Summary& right,
                  const View& prefixes);

}  // namespace upsweep::detail
