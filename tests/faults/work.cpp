#include "work.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <string>
#include <tuple>
#include <upsweep/detail/ranks.hpp>

namespace upsweep::test {
namespace {

constexpr std::size_t kWidth = 8;

Items counting(std::size_t count) {
  Items items(count);
  std::iota(items.begin(), items.end(), 0U);
  return items;
}

// Its trace outgrows the room that an ordinary call has on the stack.
void long_map(Work& w) {
  map(w.q, w.in, w.out, [](auto v) {
    for (int i = 0; i < 400; ++i) std::ignore = v + 1U;
    return v + 1U;
  });
}

void use_pinned(Work& w) {
  const auto pinned = w.q.allocate_pinned<std::uint32_t>(w.in.size());
  copy(w.q, w.in, pinned);
  copy(w.q, pinned, w.out);
}

void use_events(Work& w) {
  const Event before = w.q.record();
  w.q.wait(before);
  std::ignore = elapsed(before, w.q.record());
}

// There are enough for the queue to close a batch of what it holds, and to ask whether that has ended.
void drop_scalars(Work& w) {
  for (int i = 0; i < 130; ++i) std::ignore = reduce(w.q, w.in.slice(0, 1));
}

/// The first of two ranks. The second has no items.
class FirstRank final : public detail::Ranks {
  [[nodiscard]] std::size_t rank() const override { return 0; }
  [[nodiscard]] std::size_t size() const override { return 2; }
  void all_reduce(std::span<std::uint64_t> /*words*/, detail::Op /*op*/) override {}
  void all_to_all(std::span<const std::uint64_t> sent, std::span<std::uint64_t> received) override {
    received[0] = sent[0];
  }
  void broadcast(std::span<std::byte> /*message*/, std::size_t /*root*/) override {}
  void send_and_receive(std::span<const std::byte> /*sent*/, std::size_t /*to*/, std::span<std::byte> /*received*/,
                        std::size_t /*from*/) override {}
};

template <class Body>
void as_first_rank(Work& w, const Body& body) {
  FirstRank ranks;
  const auto part = [&] { body(ranks); };
  detail::take_part(ranks, w.q, detail::Primitive::reduce, std::cref(part));
}

void scan_among_ranks(Work& w) {
  as_first_rank(w, [&](FirstRank& ranks) { inclusive_scan(w.q, among(ranks, w.ins[0]), w.outs[0]); });
}

void bins_among_ranks(Work& w) {
  as_first_rank(w, [&](FirstRank& ranks) {
    reduce(w.q, among(ranks, by_index(cast<float>(w.in), w.in % 4U)), w.outs[0], exact_sum);
  });
}

template <detail::Primitive Primitive, auto Submit>
void order_among_ranks(Work& w) {
  as_first_rank(w, [&](FirstRank& ranks) {
    detail::with_sorting<std::uint32_t>(Primitive, w.in, w.in, w.out, descending,
                                        [&](const auto& sorting) { Submit(ranks, *w.q.state(), sorting); });
  });
}

constexpr auto kScramble = [](auto v) { return v * 0x9E37'79B9U; };

// Its items are too wide to be moved.
void wide_sort(Work& w) {
  const auto ballast = cast<std::uint64_t>(w.in);
  const auto four = zip(ballast, ballast, ballast, ballast);
  sort_by_key(w.q, w.in, zip(four, four, four), w.in, discard, kScramble);
}

// Each field takes a pass.
void exact_sums(Work& w) {
  reduce(w.q, by_offsets(zip(cast<float>(w.in), w.in), w.offsets), zip(w.out.slice(0, 2), discard), exact_sum);
}

constexpr auto kSteps = std::to_array<Step>({
    {"allocate", [](Work& w) { map(w.q, w.in, w.q.allocate<std::uint32_t>(w.in.size())); }},
    {"reallocate",
     [](Work& w) {
       for (int round = 0; round < 2; ++round) map(w.q, w.in, w.q.allocate<std::uint32_t>(w.in.size()));
     }},
    {"write", [](Work& w) { w.q.write(w.out, w.items); }},
    {"download", [](Work& w) { std::ignore = w.q.download(w.in); }},
    {"queue", [](Work& w) { std::ignore = Queue(w.q.device()); }},
    {"pinned", use_pinned},
    {"events", use_events},
    {"long_map", long_map},
    {"gather",
     [](Work& w) {
       map(w.q, w.in, w.out, [&](auto i) { return w.in[i / 2U]; });
       w.q.finish();
     }},
    {"reduce", [](Work& w) { std::ignore = reduce(w.q, w.in).get(); }},
    {"scalars", drop_scalars},
    {"scan", [](Work& w) { inclusive_scan(w.q, w.in, w.out, [](auto a, auto b) { return a * 3U + b; }); }},
    {"columns", [](Work& w) { exclusive_scan(w.q, columns(w.in, kWidth), w.out); }},
    {"along", [](Work& w) { exclusive_scan(w.q, along(w.in, {w.in.size() / kWidth, kWidth}, 1), w.out); }},
    {"copy_if", [](Work& w) { copy_if(w.q, w.in, w.out, [](auto v) { return v % 3U == 0U; }); }},
    {"unique_in_place", [](Work& w) { unique(w.q, w.in, w.in); }},
    {"set_union", [](Work& w) { set_union(w.q, w.in, w.in.slice(3, 9), w.out); }},
    {"by_key", [](Work& w) { exclusive_scan(w.q, by_key(w.in, w.in >> 4U), w.out); }},
    {"by_offsets", [](Work& w) { reduce(w.q, by_offsets(w.in, w.offsets), w.out.slice(0, 2)); }},
    {"by_runs", [](Work& w) { reduce(w.q, by_key(w.in, w.in >> 4U), w.out); }},
    {"by_ranges", [](Work& w) { reduce(w.q, by_ranges(w.in, w.offsets / 2U, w.offsets), w.out.slice(0, 3)); }},
    {"for_each_range",
     [](Work& w) {
       const auto positions = iota(w.in.size());
       for_each(w.q, by_ranges(zip(positions, w.in), w.offsets.slice(0, 2), w.offsets.slice(1, 2)),
                [&](auto /*range*/, auto at, auto v) { store(w.out, at, v); });
     }},
    {"histogram", [](Work& w) { histogram(w.q, w.in % 8U, w.out.slice(0, 8)); }},
    {"exact_sum", exact_sums},
    {"by_index",
     [](Work& w) {
       reduce(w.q, by_index(rows(w.in, 2), w.in.slice(0, w.in.size() / 2) % 4U), w.out.slice(0, 8), times);
     }},
    {"group_by", [](Work& w) { inclusive_scan(w.q, group_by(w.in, w.in % 8U), w.out); }},
    {"sort", [](Work& w) { sort(w.q, w.in, w.in, kScramble); }},
    {"wide_sort", wide_sort},
    {"sort_by_offsets", [](Work& w) { sort(w.q, by_offsets(w.in, w.offsets), w.in, kScramble); }},
    {"partition", [](Work& w) { partition(w.q, w.in, w.in, [](auto v) { return v % 3U == 0U; }); }},
    {"top_k", [](Work& w) { top_k(w.q, w.in, w.out.slice(0, w.in.size() / 8), kScramble); }},
    {"merge", [](Work& w) { merge(w.q, w.ins[0], w.ins[1], w.out.slice(0, 8)); }},
    {"nth_element", [](Work& w) { std::ignore = nth_element(w.q, w.in, 3, kScramble).get(); }},
    {"search", [](Work& w) { map(w.q, lower_bound(w.offsets, w.in), w.out); }},
    {"totals", [](Work& w) { map(w.q, w.in - per_row(totals(rows(w.in, kWidth), max), kWidth), w.out); }},
    {"transposed", [](Work& w) { map(w.q, transposed(w.in, w.in.size() / kWidth, kWidth), w.out); }},
    {"first", [](Work& w) { inclusive_scan(w.q, first(w.in, evaluate(w.q, 5U)), w.out); }},
    {"carry", [](Work& w) { inclusive_scan(w.q, w.in.slice(0, 4), w.out.slice(0, 4), plus, w.carry); }},
    {"shards", [](Work& w) { sharded::inclusive_scan(w.queues, w.ins, w.outs); }},
    {"exact_carry", [](Work& w) { reduce(w.q, cast<float>(w.in), discard, exact_sum, w.exact_carry); }},
    {"exact_shards", [](Work& w) { std::ignore = sharded::reduce(w.queues, w.ins, exact_sum); }},
    {"ranks", scan_among_ranks},
    {"ranks_bins", bins_among_ranks},
    {"ranks_sort", order_among_ranks<detail::Primitive::sort, detail::submit_sort_among>},
    {"ranks_top_k", order_among_ranks<detail::Primitive::top_k, detail::submit_top_k_among>},
});

}  // namespace

Work::Work(const Device& device, std::size_t count)
    : q(device),
      items(counting(count)),
      in(q.upload(items)),
      out(q.upload(Items(count))),
      offsets(q.upload(Items{0, 3, static_cast<std::uint32_t>(count)})),
      queues(2, q),
      ins{in.slice(0, 4), in.slice(4, 4)},
      outs{out.slice(0, 4), out.slice(4, 4)} {}

std::span<const Step> steps() { return kSteps; }

const Step& step_named(std::string_view name) { return *std::ranges::find(kSteps, name, &Step::name); }

void copy_in_variant(const Work& work, std::size_t variant, std::size_t nodes) {
  map(work.q, work.in, work.out, [=](auto v) {
    for (std::size_t bits = variant; bits != 0; bits /= 2) std::ignore = bits % 2 == 1 ? v + v : v * v;
    for (std::size_t i = 0; i < nodes; ++i) std::ignore = v - v;  // NOLINT(misc-redundant-expression)
    return v;
  });
}

bool attempt(const Step& step, Work& work, Countdown& countdown, std::int64_t successes, Errc code) {
  countdown.arm(successes);
  try {
    step.run(work);
    return countdown.disarm();
  } catch (const Error& error) {
    EXPECT_TRUE(countdown.disarm()) << error.what();
    EXPECT_EQ(error.code(), code) << error.what();
    const std::string message = error.what();
    EXPECT_TRUE(message.starts_with("upsweep::") && message.rfind("upsweep::") == 0) << message;
  } catch (const std::exception& other) {
    countdown.disarm();
    ADD_FAILURE() << "the call threw " << other.what();
  }
  EXPECT_EQ(work.q.download(work.in), work.items);
  step.run(work);
  return true;
}

}  // namespace upsweep::test
