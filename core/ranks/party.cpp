#include "ranks/party.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "devices/registry.hpp"

namespace upsweep::detail {
namespace {

void finish(QueueState& queue, Primitive primitive) {
  queue.device().call(name_of(primitive), [&] { queue.finish(); });
}

}  // namespace

void Party::maximise(std::span<std::uint64_t> words) {
  ranks_.has_met = true;
  words.back() = failure_ ? ranks_.size() - ranks_.rank() : 0;
  ranks_.all_reduce(words, Op::max);
  if (words.back() != 0) throw_everywhere(ranks_.size() - words.back());
}

std::uint64_t Party::agree(const Terms& terms, std::uint64_t number) {
  const bool orders = !ir::combines(kind_of(primitive_));
  const std::array<std::pair<std::uint64_t, const char*>, 5> subjects = {{
      {static_cast<std::uint64_t>(primitive_), "which function to call"},
      {terms.row_length, "whether there are bins, or the length of their rows"},
      {terms.operation, orders ? "the items' type or the order" : "the accumulator's type or the operator"},
      {terms.init, "the init"},
      {terms.results, "the size of the output"},
  }};
  // The greatest complement gives the least of a term.
  std::array<std::uint64_t, 2 * subjects.size() + 2> words{};
  for (std::size_t s = 0; s < subjects.size(); ++s) {
    words[2 * s] = subjects[s].first;
    words[2 * s + 1] = ~subjects[s].first;
  }
  words[2 * subjects.size()] = number;
  maximise(words);
  for (std::size_t s = 0; s < subjects.size(); ++s) {
    if (words[2 * s] == ~words[2 * s + 1]) continue;
    queue_->device().fail(
        name_of(primitive_), Errc::invalid_argument,
        fmt::format("the ranks disagree on {}; make the same call on every rank", subjects[s].second));
  }
  return words[2 * subjects.size()];
}

std::uint64_t Party::meet(std::uint64_t number) {
  std::array<std::uint64_t, 2> words = {number};
  maximise(words);
  return words[0];
}

void Party::end(const InlineFunction<void()>& write) {
  attempt([&] {
    write();
    finish(*queue_, primitive_);
  });
  meet();
}

// A rank that failed throws its own error. The others throw that of the lowest such rank.
void Party::throw_everywhere(std::size_t lowest) {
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
  ranks_.broadcast(std::as_writable_bytes(std::span(text)), lowest);
  if (failure_) std::rethrow_exception(failure_);
  throw Error(static_cast<Errc>(text[0]), fmt::format("upsweep::mpi: rank {} failed: {}", lowest, &text[1]));
}

// Each message moves up one rank. Recursive doubling among the ranks from 1 on then takes one merge a step.
void Party::merge_before(std::span<std::byte> message, std::span<std::byte> spare, const Merge& merge) {
  const std::size_t rank = ranks_.rank();
  const auto pass_up = [&](std::size_t distance, std::size_t lowest) {
    const bool sends = rank >= lowest && rank + distance < ranks_.size();
    const bool receives = rank >= lowest + distance;
    ranks_.send_and_receive(message.first(sends ? message.size() : 0), rank + distance,
                            spare.first(receives ? message.size() : 0), rank - distance);
    return receives;
  };
  if (pass_up(1, 0)) std::ranges::copy(spare.first(message.size()), message.begin());
  for (std::size_t distance = 1; distance + 1 < ranks_.size(); distance *= 2) {
    if (pass_up(distance, 1)) merge(spare.data(), message.data());
  }
}

std::uint64_t Party::sum_before(std::uint64_t number) {
  std::uint64_t lower = 0;
  merge_before(std::as_writable_bytes(std::span(&number, 1)), std::as_writable_bytes(std::span(&lower, 1)),
               [&](const std::byte* /*lower*/, std::byte* /*higher*/) { number += lower; });
  return ranks_.rank() == 0 ? 0 : number;
}

void Party::find_starts(std::uint64_t own_items, std::span<std::uint64_t> starts) const {
  std::ranges::fill(starts, 0);
  starts[ranks_.rank() + 1] = own_items;
  ranks_.all_reduce(starts, Op::add);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

void Party::climb(const InlineFunction<void(std::size_t, std::size_t)>& take,
                  const InlineFunction<void(std::size_t)>& give) const {
  const std::size_t rank = ranks_.rank();
  std::size_t distance = 1;
  for (; (rank & distance) == 0 && distance < ranks_.size(); distance *= 2) {
    if (rank + distance < ranks_.size()) take(rank + distance, std::min(rank + 2 * distance, ranks_.size()));
  }
  if (rank != 0) give(rank - distance);
}

void refuse_count(QueueState& queue, const Call& call) {
  Trace trace(queue.device(), call.primitive, call.inputs, call.inputs);
  record_stage(trace, call, Stage::load);
  if (trace.has_count()) trace.fail(Errc::invalid_argument, kNoCount);
}

Device device_among(Ranks& ranks, std::size_t turn) {
  std::optional<Device> device;
  Party party(ranks);
  party.attempt([&] { device = device_in_turn(turn); });
  party.meet();
  return *device;  // NOLINT(bugprone-unchecked-optional-access): no rank has failed
}

void take_part(Ranks& ranks, const Queue& queue, Primitive primitive, const std::function<void()>& body) {
  QueueState& state = *queue.state();
  try {
    try {
      Steps(state, primitive).refuse_capture("a graph cannot capture a call among ranks, as that waits for them");
      body();
      if (ranks.size() == 1) finish(state, primitive);
    } catch (const std::bad_alloc& failure) {
      state.device().fail(name_of(primitive), failure);
    }
  } catch (...) {
    if (ranks.has_met || ranks.size() == 1) throw;
    Party party(ranks, state, primitive);
    party.attempt([] { throw; });
    party.agree({});
  }
}

}  // namespace upsweep::detail
