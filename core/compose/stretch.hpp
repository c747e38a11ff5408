// A reduce or scan whose input is one stretch of a longer array. Chunks, shards and ranks are all made of this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <upsweep/primitives.hpp>

#include "calls/steps.hpp"
#include "compose/summary.hpp"

namespace upsweep::detail {

inline constexpr std::string_view kCannotContinueInGraph =
    "a graph cannot capture a call that continues others, as its position would stay the same";

/// For an array that has only one stretch.
inline void submit_uncut(QueueState& queue, const Call& call) {
  call.is_exact ? submit_exact_sum(queue, call, nullptr) : submit(queue, call);
}

/// The `add_` functions prepare kernels, and `run` runs those. So whatever is refused has written nothing.
class Stretch {
 public:
  /// Checks the call as a whole.
  Stretch(QueueState& queue, const Call& call);

  [[nodiscard]] QueueState& queue() const { return queue_; }
  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] std::size_t entry_bytes() const { return format_.entry_bytes(); }
  [[nodiscard]] std::size_t table_bytes() const { return kSummaryEntries * entry_bytes(); }

  [[nodiscard]] bool writes_over(const Stretch& other) const;

  /// With a table on this device, which `entries` starts.
  [[nodiscard]] Summary new_summary(std::uint64_t begin, std::uint64_t end,
                                    std::span<const std::byte> entries = {}) const;
  /// Waits, and copies the start of the table.
  void download(const Summary& summary, std::span<std::byte> entries) const;

  /// Sums up the input, which starts at position `begin` of the array.
  Summary add_totals(std::uint64_t begin);

  Summary add_copy(const Summary& summary);

  /// These two add `right` to the table of `left`. For the second, `left` begins the array.
  void add_merge(const Summary& left, const Summary& right);
  View add_prefixes(const Summary& left, const Summary& right);

  /// Writes the call's output. A reduce gives the prefix at the end of `own`, whatever the call's input.
  void add_results(const Summary& own, const View& prefixes);

  void run() { steps_->run(); }

 private:
  template <class Record>
  void add(ir::Kind kind, std::size_t inputs, std::size_t outputs, Window window, const Record& record) {
    steps_->add({kind, inputs, outputs, {}, window}, record);
  }
  [[nodiscard]] Window from(std::size_t first) const { return {first, call_.inputs, outputs_}; }
  void add_scan(std::size_t first, std::size_t inputs, std::size_t outputs, const View& prefixes, std::size_t entry);
  void add_lone_result(std::size_t at, const View& prefixes, std::size_t entry);
  [[nodiscard]] View new_table(std::size_t entries) const;

  QueueState& queue_;
  Call call_;
  std::size_t outputs_;
  std::unique_ptr<Trace> whole_;
  TableFormat format_;
  std::unique_ptr<Steps> steps_;
};

}  // namespace upsweep::detail
