// Calls among processes, apart from how they talk. <upsweep/mpi.hpp> supplies that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <upsweep/groups.hpp>

namespace upsweep::detail {

/// Every rank calls the collectives in the same order. A message may have any size.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Joins each word with those that the others have there, by `add`, `multiply`, `max`, `bit_or` or `bit_xor`.
  virtual void all_reduce(std::span<std::uint64_t> words, Op op) = 0;
  /// There is a word to, and from, each rank.
  virtual void all_to_all(std::span<const std::uint64_t> sent, std::span<std::uint64_t> received) = 0;
  virtual void broadcast(std::span<std::byte> message, std::size_t root) = 0;
  /// Both sides know a message's size, and take no part if that is 0.
  virtual void send_and_receive(std::span<const std::byte> sent, std::size_t to, std::span<std::byte> received,
                                std::size_t from) = 0;

  bool has_met = false;  ///< Whether this rank has reached the call's first collective.
};

// These are as the calls on one queue. Each waits, and an error on any rank is thrown on all.
UPSWEEP_EXPORT void submit_among(Ranks& ranks, QueueState& queue, const Call& call);
UPSWEEP_EXPORT void submit_by_index_among(Ranks& ranks, QueueState& queue, const Call& call, const Call& indices,
                                          const Cut* rows);
UPSWEEP_EXPORT void submit_histogram_among(Ranks& ranks, QueueState& queue, const Call& call, std::uint64_t most);
UPSWEEP_EXPORT void submit_sort_among(Ranks& ranks, QueueState& queue, const Sorting& sorting);
UPSWEEP_EXPORT void submit_top_k_among(Ranks& ranks, QueueState& queue, const Sorting& sorting);

/// Runs `body`, which calls one of those. The others hear of it if it throws before the ranks have met.
UPSWEEP_EXPORT void take_part(Ranks& ranks, const Queue& queue, Primitive primitive, const std::function<void()>& body);

/// A device for the rank whose place on its node is `turn`. It too throws on all ranks or none.
UPSWEEP_EXPORT Device device_among(Ranks& ranks, std::size_t turn);

/// One rank's stretch of an input.
template <class In>
struct Among : Segments<In> {
  Ranks& ranks;

  void submit(const Queue& queue, const Call& call) const { submit_among(ranks, *queue.state(), call); }
};

template <class In, class Indices, class Rows>
struct BinsAmong : ByIndex<In, Indices, Rows> {
  Ranks& ranks;

  void submit(const Queue& queue, const Call& call) const {
    submit_by_index_among(ranks, *queue.state(), call, this->indexing().call(call.primitive), this->cut_of_rows());
  }
};

template <class In>
Among<In> among(Ranks& ranks, const In& in) {
  static_assert(Input<In>, "ranks share a whole array, or reduce it by_index: they take no other segments");
  return {{in}, ranks};
}

template <class In, class Indices, class Rows>
BinsAmong<In, Indices, Rows> among(Ranks& ranks, const ByIndex<In, Indices, Rows>& in) {
  return {in, ranks};
}

}  // namespace upsweep::detail
