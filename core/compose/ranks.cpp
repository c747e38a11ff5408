// Each rank totals its stretch. A collective merges the summaries, by running a small kernel wherever two meet.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <exception>
#include <memory>
#include <optional>
#include <upsweep/detail/ranks.hpp>
#include <vector>

#include "compose/stretch.hpp"

namespace upsweep::detail {
namespace {

/// What the ranks must agree on, and the size of the longest stretch.
struct Terms {
  std::uint64_t primitive = 0;
  std::uint64_t operator_fingerprint = 0;
  std::uint64_t init_fingerprint = 0;
  std::uint64_t longest = 0;
};

/// Keeps a rank in step with the others after it has failed, until they can all throw.
class Party {
 public:
  explicit Party(Ranks& ranks) : ranks_(ranks) {}

  /// Does nothing after a failure.
  template <class Step>
  void attempt(const Step& step) noexcept {
    try {
      if (!failure_) step();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  /// Throws on every rank if any has failed. Otherwise returns the least and the greatest of each term.
  std::array<Terms, 2> meet(const Terms& terms = {}) {
    using Words = std::array<std::uint64_t, 4>;
    const auto own = std::bit_cast<Words>(terms);
    std::array<std::uint64_t, 9> numbers{};
    for (std::size_t w = 0; w < own.size(); ++w) {
      numbers[2 * w] = ~own[w];
      numbers[2 * w + 1] = own[w];
    }
    numbers.back() = failure_ ? static_cast<std::uint64_t>(ranks_.size() - ranks_.rank()) : 0;
    ranks_.maximise(numbers);
    if (numbers.back() != 0) throw_everywhere(ranks_.size() - static_cast<int>(numbers.back()));
    return {Terms{~numbers[0], ~numbers[2], ~numbers[4], ~numbers[6]},
            Terms{numbers[1], numbers[3], numbers[5], numbers[7]}};
  }

 private:
  /// A rank that failed throws its own error. The others throw that of the lowest such rank.
  [[noreturn]] void throw_everywhere(int lowest) {
    std::array<char, 1024> text{};  // a code, then a message
    const auto describe = [&](Errc code, const char* message) {
      text[0] = static_cast<char>(code);
      std::strncpy(&text[1], message, text.size() - 2);
    };
    try {
      if (failure_) std::rethrow_exception(failure_);
    } catch (const Error& error) {
      describe(error.code(), error.what());
    } catch (const std::bad_alloc&) {
      describe(Errc::out_of_memory, "the host is out of memory");
    } catch (const std::exception& error) {
      describe(Errc::invalid_argument, error.what());
    } catch (...) {
      describe(Errc::invalid_argument, "a lambda threw an exception");
    }
    ranks_.broadcast(text, lowest);
    if (failure_) std::rethrow_exception(failure_);
    throw Error(static_cast<Errc>(text[0]), fmt::format("upsweep::mpi: rank {} failed: {}", lowest, &text[1]));
  }

  Ranks& ranks_;
  std::exception_ptr failure_;
};

std::size_t bits_of(std::uint64_t number) { return static_cast<std::size_t>(64 - std::countl_zero(number)); }

/// Summaries as the ranks send them: a Head, then as much of the table as the array's length can use.
class Messages {
 public:
  Messages(Party& party, Stretch& stretch, std::uint64_t longest, int ranks)
      : party_(party),
        stretch_(stretch),
        table_bytes_(std::min(2 * (bits_of(longest) + bits_of(static_cast<std::uint64_t>(ranks))), kSummaryEntries) *
                     stretch.entry_bytes()) {}

  static std::size_t most_bytes(const Stretch& stretch) { return sizeof(Head) + stretch.table_bytes(); }
  [[nodiscard]] std::size_t bytes() const { return sizeof(Head) + table_bytes_; }

  /// Returns nothing if a rank failed while it made the message.
  std::optional<Summary> unpack(const std::byte* message) const {
    Head head{};
    std::memcpy(&head, message, sizeof head);
    if (head.is_whole == 0) return std::nullopt;
    return stretch_.new_summary(head.begin, head.end, {message + sizeof head, table_bytes_});
  }

  /// Packs what `make` returns once its kernels have run, or else marks the message as failed.
  template <class Make>
  void pack(std::byte* message, const Make& make) const noexcept {
    Head head{};
    party_.attempt([&] {
      const std::optional<Summary> summary = make();
      if (!summary) return;
      stretch_.launch();
      stretch_.download(*summary, {message + sizeof head, table_bytes_});
      head = {summary->begin, summary->end, 1};
    });
    std::memcpy(message, &head, sizeof head);
  }

  void merge(const std::byte* lower, std::byte* higher) const noexcept {
    pack(higher, [&]() -> std::optional<Summary> {
      const auto left = unpack(lower);
      const auto right = unpack(higher);
      if (!left || !right) return std::nullopt;
      stretch_.add_merge(*left, *right);
      return Summary{left->begin, right->end, left->table};
    });
  }

 private:
  struct Head {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t is_whole;
  };

  Party& party_;
  Stretch& stretch_;
  std::size_t table_bytes_;
};

const char* disagreement(const Terms& least, const Terms& greatest) {
  if (least.primitive != greatest.primitive) return "which function to call";
  if (least.operator_fingerprint != greatest.operator_fingerprint) return "the accumulator's type or the operator";
  return least.init_fingerprint != greatest.init_fingerprint ? "the init" : nullptr;
}

void finish(QueueState& queue, const Call& call) {
  queue.device().call(name_of(call.primitive), [&] { queue.finish(); });
}

void exchange_and_finish(Ranks& ranks, Party& party, Stretch& stretch, std::span<std::byte> room,
                         std::uint64_t longest) {
  const bool is_reduce = stretch.call().primitive == Primitive::reduce;
  const std::uint64_t begin = ranks.sum_before(stretch.call().inputs);
  const Messages messages(party, stretch, longest, ranks.size());
  const std::span message = room.first(messages.bytes());
  Summary own;
  messages.pack(message.data(), [&] { return own = stretch.add_totals(begin); });

  const auto merge = [&](const std::byte* lower, std::byte* higher) { messages.merge(lower, higher); };
  if (is_reduce) {
    ranks.merge_all(message, merge);
  } else {
    ranks.merge_before(message, merge);
  }

  party.attempt([&] {
    const auto before = is_reduce || begin != 0 ? messages.unpack(message.data()) : stretch.new_summary(0, 0);
    if (!before) return;
    if (is_reduce) own.begin = own.end = before->end;
    stretch.add_results(own, stretch.add_prefixes(*before, own));
    stretch.launch();
    finish(stretch.queue(), stretch.call());
  });
  party.meet();
}

}  // namespace

void submit_among(Ranks& ranks, QueueState& queue, const Call& call) try {
  ranks.has_joined = true;
  if (ranks.size() == 1) {
    submit(queue, call);
    finish(queue, call);
    return;
  }
  Party party(ranks);
  std::unique_ptr<Stretch> stretch;
  std::vector<std::byte> room;
  Terms terms;
  party.attempt([&] {
    stretch = std::make_unique<Stretch>(queue, call);
    room.resize(Messages::most_bytes(*stretch));
    terms = {static_cast<std::uint64_t>(call.primitive), stretch->fingerprint_with_values(Stage::combine),
             stretch->fingerprint_with_values(Stage::init), call.inputs};
  });
  const auto [least, greatest] = party.meet(terms);
  if (const char* subject = disagreement(least, greatest)) {
    refuse(queue, call, fmt::format("the ranks disagree on {}; make the same call on every rank", subject));
  }
  exchange_and_finish(ranks, party, *stretch, room, greatest.longest);
} catch (const std::bad_alloc& failure) {
  queue.device().fail(name_of(call.primitive), failure);
}

void take_part(Ranks& ranks, const std::function<void()>& body) {
  try {
    body();
  } catch (...) {
    if (ranks.has_joined) throw;
    Party party(ranks);
    party.attempt([] { throw; });
    party.meet();
  }
}

}  // namespace upsweep::detail
