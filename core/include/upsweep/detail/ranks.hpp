// A reduce or scan among processes, apart from how they talk. <upsweep/mpi.hpp> supplies that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <upsweep/segments.hpp>

namespace upsweep::detail {

/// Every rank calls the same functions of this, in the same order.
class Ranks {
 public:
  /// Puts the message of lower ranks before that of higher ones, into the latter. It does not throw.
  using Merge = std::function<void(const std::byte* lower, std::byte* higher)>;

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  /// Makes each number the greatest that any rank has there.
  virtual void maximise(std::span<std::uint64_t> numbers) = 0;
  /// Over the lower ranks.
  virtual std::uint64_t sum_before(std::uint64_t number) = 0;
  /// These replace a message by the merge of all ranks', or of the lower ranks'. Rank 0's is then unspecified.
  virtual void merge_all(std::span<std::byte> message, const Merge& merge) = 0;
  virtual void merge_before(std::span<std::byte> message, const Merge& merge) = 0;
  virtual void broadcast(std::span<char> text, int root) = 0;

  bool has_joined = false;  ///< Whether this rank has reached `submit_among`.
};

/// Waits. An error on any rank is thrown on all.
UPSWEEP_EXPORT void submit_among(Ranks& ranks, QueueState& queue, const Call& call);

/// Runs `body`, which calls `submit_among`. The others hear of it if it throws before that.
UPSWEEP_EXPORT void take_part(Ranks& ranks, const std::function<void()>& body);

/// GPU number `turn`, counting round, of the backend that UPSWEEP_BACKEND chooses. If that has none, its choice.
UPSWEEP_EXPORT Device device_in_turn(std::size_t turn);

template <class In>
struct Among : Segments<In> {
  Ranks& ranks;

  void submit(const Queue& queue, const Call& call) const { submit_among(ranks, *queue.state(), call); }
};

}  // namespace upsweep::detail
