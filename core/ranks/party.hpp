// One call among ranks. Until they first meet, a rank may throw, and `take_part` tells the others. From then on,
// whatever can fail goes through `attempt`. What a failed rank sends means nothing, so the user's functions may not run
// on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <upsweep/detail/ranks.hpp>

#include "calls/steps.hpp"
#include "compose/outline.hpp"

namespace upsweep::detail {

/// What the ranks must agree on, apart from the primitive.
struct Terms {
  std::uint64_t operation = 0;  ///< These two are as in Outline.
  std::uint64_t init = 0;
  std::uint64_t results = 0;     ///< Where every rank gets them all.
  std::uint64_t row_length = 0;  ///< Of bins. It is 0 for any other call.

  static Terms of(const Outline& outline, std::uint64_t results = 0, std::uint64_t row_length = 0) {
    return {outline.operation_with_values(), outline.init_with_values(), results, row_length};
  }
};

/// Keeps a rank in step with the others after it has failed, until they can all throw.
class Party {
 public:
  using Merge = InlineFunction<void(const std::byte* lower, std::byte* higher)>;

  Party(Ranks& ranks, QueueState& queue, Primitive primitive) : ranks_(ranks), queue_(&queue), primitive_(primitive) {}
  /// One with no queue cannot `agree` or `end`.
  explicit Party(Ranks& ranks) : ranks_(ranks) {}

  [[nodiscard]] Ranks& ranks() const { return ranks_; }

  /// Does nothing after a failure.
  template <class Step>
  void attempt(const Step& step) noexcept {
    try {
      if (is_working()) step();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  [[nodiscard]] bool is_working() const { return !failure_ && !has_stopped_; }
  /// For a rank that hears of another's failure before the next meeting. It attempts nothing more.
  void stop() { has_stopped_ = true; }

  /// The first meeting, which also throws unless all have the same terms.
  std::uint64_t agree(const Terms& terms, std::uint64_t number = 0);
  /// Throws on every rank if any has failed. Otherwise returns the greatest of their numbers.
  std::uint64_t meet(std::uint64_t number = 0);
  /// The last meeting. Before it, this rank's output is written by `write`, and its work has ended.
  void end(const InlineFunction<void()>& write);

  /// Replaces a message by the merge of the lower ranks', in log P steps. Rank 0 keeps its own. `merge` cannot throw.
  void merge_before(std::span<std::byte> message, std::span<std::byte> spare, const Merge& merge);
  std::uint64_t sum_before(std::uint64_t number);
  /// Finds where each rank's items start among all, and then where the last rank's end.
  void find_starts(std::uint64_t own_items, std::span<std::uint64_t> starts) const;

  /// Gathers towards rank 0 in log P steps. `take(from, end)` receives from the rank that speaks for those up to `end`,
  /// which come next. Then `give(to)` sends, on all but rank 0.
  void climb(const InlineFunction<void(std::size_t from, std::size_t end)>& take,
             const InlineFunction<void(std::size_t to)>& give) const;

 private:
  /// The last of the words is kept for telling of a failure.
  void maximise(std::span<std::uint64_t> words);
  [[noreturn]] void throw_everywhere(std::size_t lowest);

  Ranks& ranks_;
  QueueState* queue_ = nullptr;
  Primitive primitive_{};
  std::exception_ptr failure_;
  bool has_stopped_ = false;
};

/// Throws if the call's input has `first` in it, however many ranks there are.
void refuse_count(QueueState& queue, const Call& call);

}  // namespace upsweep::detail
