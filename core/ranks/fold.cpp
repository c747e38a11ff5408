// A reduce or scan with any operator. Each rank totals its stretch, and a small kernel merges two summaries wherever
// they meet.

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "compose/outline.hpp"
#include "compose/stretch.hpp"
#include "ranks/exact.hpp"
#include "ranks/party.hpp"

namespace upsweep::detail {
namespace {

/// Summaries as the ranks send them: a Head, then as much of the table as the array's length can use.
class Messages {
 public:
  Messages(Party& party, Stretch& stretch, std::uint64_t longest)
      : party_(party),
        stretch_(stretch),
        table_bytes_(std::min<std::size_t>(2 * (std::bit_width(longest) + std::bit_width(party.ranks().size())),
                                           kSummaryEntries) *
                     stretch.entry_bytes()) {}

  static std::size_t most_bytes(const Stretch& stretch) { return sizeof(Head) + stretch.table_bytes(); }
  [[nodiscard]] std::size_t bytes() const { return sizeof(Head) + table_bytes_; }

  /// Stops this rank if the one that made the message had failed. Call it before `unpack`.
  void hear(const std::byte* message) const {
    if (head_of(message).is_whole == 0) party_.stop();
  }

  Summary unpack(const std::byte* message) const {
    const Head head = head_of(message);
    return stretch_.new_summary(head.begin, head.end, {message + sizeof head, table_bytes_});
  }

  /// Packs what `make` returns once its kernels have run, or else marks the message as failed.
  template <class Make>
  void pack(std::byte* message, const Make& make) const noexcept {
    Head head{};
    party_.attempt([&] {
      const Summary summary = make();
      stretch_.run();
      stretch_.download(summary, {message + sizeof head, table_bytes_});
      head = {summary.begin, summary.end, 1};
    });
    std::memcpy(message, &head, sizeof head);
  }

  void merge(const std::byte* lower, std::byte* higher) const noexcept {
    hear(lower);
    hear(higher);
    pack(higher, [&] {
      const Summary left = unpack(lower);
      const Summary right = unpack(higher);
      stretch_.add_merge(left, right);
      return Summary{left.begin, right.end, left.table};
    });
  }

 private:
  struct Head {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t is_whole;
  };

  static Head head_of(const std::byte* message) {
    Head head{};
    std::memcpy(&head, message, sizeof head);
    return head;
  }

  Party& party_;
  Stretch& stretch_;
  std::size_t table_bytes_;
};

/// Gives every rank the merge of all their messages.
void merge_all(Party& party, const Messages& messages, std::span<std::byte> message, std::span<std::byte> spare) {
  Ranks& ranks = party.ranks();
  const auto take = [&](std::size_t from, std::size_t /*end*/) {
    ranks.send_and_receive({}, from, spare, from);
    messages.merge(message.data(), spare.data());
    std::ranges::copy(spare, message.begin());
  };
  party.climb(take, [&](std::size_t to) { ranks.send_and_receive(message, to, {}, to); });
  ranks.broadcast(message, 0);
}

void fold_among(Ranks& ranks, QueueState& queue, const Call& call) {
  Stretch stretch(queue, call);
  std::vector<std::byte> room(2 * Messages::most_bytes(stretch));
  Party party(ranks, queue, call.primitive);
  const std::uint64_t longest = party.agree(Terms::of({queue, call}), call.inputs);

  const std::uint64_t begin = party.sum_before(call.inputs);
  const Messages messages(party, stretch, longest);
  const std::span message = std::span(room).first(messages.bytes());
  const std::span spare = std::span(room).last(messages.bytes());
  Summary own;
  messages.pack(message.data(), [&] { return own = stretch.add_totals(begin); });
  const bool is_reduce = call.primitive == Primitive::reduce;
  if (is_reduce) {
    merge_all(party, messages, message, spare);
  } else {
    party.merge_before(message, spare,
                       [&](const std::byte* lower, std::byte* higher) { messages.merge(lower, higher); });
  }

  messages.hear(message.data());
  party.end([&] {
    const Summary before = is_reduce || begin != 0 ? messages.unpack(message.data()) : stretch.new_summary(0, 0);
    if (is_reduce) own.begin = own.end = before.end;
    stretch.add_results(own, stretch.add_prefixes(before, own));
    stretch.run();
  });
}

}  // namespace

void submit_among(Ranks& ranks, QueueState& queue, const Call& call) {
  refuse_count(queue, call);
  if (ranks.size() == 1) {
    submit_uncut(queue, call);
  } else {
    call.is_exact ? sum_exactly_among(ranks, queue, call) : fold_among(ranks, queue, call);
  }
}

}  // namespace upsweep::detail
