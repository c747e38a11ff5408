// An MSD radix sort. It splits a line by the top bits in which its keys differ, until each bucket fits in a batch. The
// team splits a large bucket together, and its members take the smaller ones alone.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <utility>

#include "cpu/order/line.hpp"

namespace upsweep::cpu {
namespace {

constexpr unsigned kFewestSplitBits = 6;
/// Keys that differ in only this many bits need just one split, however few there are.
constexpr unsigned kByteBits = 8;
constexpr std::size_t kIdealBucket = 4096;
/// Of all the fields together, so that they stay in the second-level cache.
constexpr std::size_t kMostCombiningBuffers = 4096;
/// Short tiles spread the prefetches evenly.
constexpr std::size_t kStreamedTile = 256;
/// Fewer items are still in the cache when their buckets are read.
constexpr std::uint64_t kFewestStreamed = 256 << 10;

unsigned ideal_bits(std::uint64_t items) { return static_cast<unsigned>(std::bit_width((items - 1) / kIdealBucket)); }

/// Items whose keys agree before `word`.
struct Bucket {
  const Place* place;
  std::uint64_t first;
  std::uint64_t end;
  std::size_t word;

  [[nodiscard]] std::uint64_t size() const { return end - first; }
};

/// `(key - low) >> shift`, of one word.
struct Digit {
  std::uint64_t low;
  unsigned shift;
  std::size_t values;
};

/// Buckets that are too small for the whole team, and too large to take while it waits.
struct Backlog {
  std::array<Bucket, 128> buckets;
  std::size_t count = 0;
};

class RadixSort {
 public:
  /// Only a team of more than one has a backlog.
  RadixSort(const Team& team, const LongLine& line, std::size_t depth, Backlog* backlog = nullptr)
      : team_(team),
        line_(line),
        leader_(team.members()[0]),
        ordering_(leader_.port.kernel().ordering),
        depth_(depth),
        backlog_(backlog) {}

  void clear_backlog() const {
    const std::span buckets(backlog_->buckets.data(), std::exchange(backlog_->count, 0));
    std::ranges::sort(buckets, std::greater(), &Bucket::size);
    std::uint64_t items = 0;
    for (const Bucket& bucket : buckets) items += bucket.size();
    team_.share(buckets.size(), items,
                [&](Member& member, std::size_t b) { RadixSort(Team(member), line_, depth_).sort(buckets[b]); });
  }

  // The largest bucket stays in this loop, so each level of the recursion has at most half the items.
  void sort(Bucket bucket) const {
    while (bucket.first < std::min(bucket.end, line_.kept)) {
      if (try_to_finish(bucket)) return;
      if (const KeyRange range = range_of(bucket); range.low == range.high) {
        ++bucket.word;
      } else {
        bucket = split(bucket, digit_for(range, bucket.size()));
      }
    }
  }

 private:
  [[nodiscard]] std::size_t most_buckets() const { return std::size_t{1} << leader_.split.bits; }
  [[nodiscard]] SplitRoom& room_of(std::size_t piece) const { return team_.members()[piece / kPiecesEach].split; }
  [[nodiscard]] KeyRange& range_of(std::size_t piece) const { return room_of(piece).ranges[piece % kPiecesEach]; }
  [[nodiscard]] std::uint64_t* counts_of(std::size_t piece) const {
    return room_of(piece).counts + piece % kPiecesEach * most_buckets();
  }

  /// Returns false if the bucket needs a split.
  [[nodiscard]] bool try_to_finish(const Bucket& bucket) const {
    if (bucket.word == ordering_.words.size()) {
      copy(bucket);
    } else if (backlog_ == nullptr && bucket.size() <= leader_.batch.capacity()) {
      finish(bucket);
    } else if (backlog_ != nullptr && bucket.size() <= team_.largest_share(line_.length)) {
      put_off(bucket);
    } else {
      return false;
    }
    return true;
  }

  void put_off(const Bucket& bucket) const {
    backlog_->buckets[backlog_->count++] = bucket;
    if (backlog_->count == backlog_->buckets.size()) clear_backlog();
  }

  void copy(const Bucket& bucket) const {
    team_.share_range(bucket.first, std::min(bucket.end, line_.kept),
                      [&](Member& member, std::size_t /*piece*/, std::uint64_t first, std::uint64_t end) {
                        copy_items(member, *bucket.place, line_.out, first, end);
                      });
  }

  void finish(const Bucket& bucket) const {
    const Arrays items = leader_.batch.items();
    leader_.port.read(*bucket.place, bucket.first, bucket.size(), items, 0);
    leader_.batch.sort(bucket.size());
    leader_.port.write(line_.out, bucket.first, std::min(bucket.end, line_.kept) - bucket.first, items, 0);
  }

  /// Calls `visit(items, key words, count)` for each tile.
  template <class Visit>
  static void read(Port& port, const Bucket& bucket, Wanted wanted, std::uint64_t first, std::uint64_t end,
                   const Visit& visit) {
    for_each_tile(first, end, port.streams() ? std::min<std::size_t>(port.tile(), kStreamedTile) : port.tile(),
                  [&](std::uint64_t at, std::size_t count) {
                    const Arrays items = port.read(*bucket.place, at, count, wanted);
                    visit(items, port.order(items, count)[bucket.word], count);
                  });
  }

  [[nodiscard]] KeyRange range_of(const Bucket& bucket) const {
    const OrderSteps& steps = ordering_.words[bucket.word];
    const auto measure = [&](Member& member, std::uint64_t first, std::uint64_t end) {
      KeyRange range;
      read(member.port, bucket, Wanted::keys, first, end,
           [&](Arrays /*items*/, const void* keys, std::size_t count) { steps.widen(keys, count, range); });
      return range;
    };
    // Where a few keys already differ in the top bit, a pass over the rest would gain nothing.
    KeyRange range = measure(leader_, bucket.first, std::min(bucket.first + leader_.port.tile(), bucket.end));
    const std::uint64_t highest = UINT64_MAX >> (64 - 8 * steps.bytes);
    if (range.high - range.low > highest / 2) return {0, highest};

    team_.share_range(bucket.first, bucket.end,
                      [&](Member& member, std::size_t piece, std::uint64_t first, std::uint64_t end) {
                        range_of(piece) = measure(member, first, end);
                      });
    for (std::size_t piece = 0; piece < team_.pieces(bucket.size()); ++piece)
      range = {std::min(range.low, range_of(piece).low), std::max(range.high, range_of(piece).high)};
    return range;
  }

  [[nodiscard]] Digit digit_for(const KeyRange& range, std::uint64_t items) const {
    const auto bits = static_cast<unsigned>(std::bit_width(range.high - range.low));
    const unsigned most = leader_.split.bits;
    const unsigned shift = bits <= most ? 0 : bits - std::clamp(ideal_bits(items), kFewestSplitBits, most);
    return {range.low, shift, static_cast<std::size_t>((range.high - range.low) >> shift) + 1};
  }

  /// Calls `visit(items, digits, count)` for each tile.
  template <class Visit>
  void read_digits(Member& member, const Bucket& bucket, Wanted wanted, const Digit& digit, std::uint64_t first,
                   std::uint64_t end, const Visit& visit) const {
    read(member.port, bucket, wanted, first, end, [&](Arrays items, const void* keys, std::size_t count) {
      ordering_.words[bucket.word].digits(keys, count, digit.low, digit.shift, member.split.digits);
      visit(items, member.split.digits, count);
    });
  }

  /// Finds the bounds of the new buckets. Each piece's counts become the positions of its items in those.
  void count(const Bucket& bucket, const Digit& digit, std::uint64_t* bounds) const {
    const auto count_piece = [&](Member& member, std::size_t piece, std::uint64_t first, std::uint64_t end) {
      std::uint64_t* const counts = counts_of(piece);
      std::fill_n(counts, digit.values, 0);
      read_digits(member, bucket, Wanted::keys, digit, first, end,
                  [&](Arrays, const std::uint16_t* digits, std::size_t count) {
#pragma GCC unroll 4
                    for (std::size_t i = 0; i < count; ++i) ++counts[digits[i]];
                  });
    };
    team_.share_range(bucket.first, bucket.end, count_piece);
    const std::size_t pieces = team_.pieces(bucket.size());
    bounds[0] = bucket.first;
    for (std::size_t value = 0; value < digit.values; ++value) {
      std::uint64_t next = bounds[value];
      for (std::size_t piece = 0; piece < pieces; ++piece) next += std::exchange(counts_of(piece)[value], next);
      bounds[value + 1] = next;
    }
  }

  void scatter(const Bucket& bucket, const Digit& digit, const Place& to) const {
    const auto steps_of = [&](const Scatter& scatter) -> auto& { return ordering_.fields[scatter.first_field]; };
    const auto scatter_piece = [&](Member& member, std::size_t piece, std::uint64_t first, std::uint64_t end) {
      const std::span scatters = member.split.scatters;
      for (Scatter& scatter : scatters) {
        std::ranges::transform(std::span(to.columns + scatter.first_field, scatter.fields), scatter.to.begin(),
                               [&](const Column& column) { return Column{column.at(to.origin), column.pitch}; });
        scatter.streams = member.port.streams() && bucket.size() >= kFewestStreamed;
        scatter.starts = counts_of(piece);
        std::copy_n(scatter.starts, digit.values, scatter.ends);
      }
      read_digits(member, bucket, Wanted::all, digit, first, end,
                  [&](Arrays items, const std::uint16_t* digits, std::size_t count) {
                    for (const Scatter& scatter : scatters) steps_of(scatter).scatter(scatter, items, digits, count);
                  });
      for (const Scatter& scatter : scatters) steps_of(scatter).flush(scatter, digit.values);
    };
    team_.share_range(bucket.first, bucket.end, scatter_piece);
  }

  /// A line that needs only one split, into the output's own arrays, leaves the pages of the scratch memory untouched.
  [[nodiscard]] const Place& place_after(const Place& place) const {
    if (&place != &line_.in) return &place == &line_.own ? line_.shared : line_.own;
    const auto is_dense = [](const Column& column, const OrderSteps& field) {
      return std::cmp_equal(column.pitch, field.bytes);
    };
    const std::span fields = ordering_.fields;
    const bool may_share =
        !line_.is_in_place && std::ranges::equal(std::span(line_.shared.columns, fields.size()), fields, is_dense);
    return may_share ? line_.shared : line_.own;
  }

  /// While the parts of a bucket lie in `shared`, its range of `own` is idle. Each member then keeps to the start of a
  /// share of that, which stays in the cache, and leaves the other pages untouched.
  void sort_part(Member& member, const Bucket& part, const Bucket& whole) const {
    const Team alone(member);
    const std::uint64_t share = whole.size() / team_.size();
    if (part.place != &line_.shared || part.size() > share) {
      RadixSort(alone, line_, depth_ + 1).sort(part);
      return;
    }
    LongLine line = line_.part(part.first, part.end);
    line.own = line_.own.from(whole.first + static_cast<std::uint64_t>(&member - &leader_) * share);
    RadixSort(alone, line, depth_ + 1).sort({&line.shared, 0, part.size(), part.word});
  }

  /// Sorts all the new buckets but one, which it returns. That may be empty, or all of them if they are in order.
  [[nodiscard]] Bucket split(const Bucket& bucket, const Digit& digit) const {
    std::uint64_t* const bounds = leader_.split.bounds + depth_ * (most_buckets() + 1);
    const Place& to = place_after(*bucket.place);
    count(bucket, digit, bounds);
    scatter(bucket, digit, to);

    const std::size_t word = bucket.word + (digit.shift == 0 ? 1 : 0);
    if (word == ordering_.words.size()) return {&to, bucket.first, bucket.end, word};
    const auto part = [&](std::size_t value) { return Bucket{&to, bounds[value], bounds[value + 1], word}; };
    const std::uint64_t most_alone = std::min(team_.largest_share(bucket.size()), bucket.size() / 2);
    team_.share(digit.values, bucket.size(), [&](Member& member, std::size_t value) {
      if (part(value).size() <= most_alone) sort_part(member, part(value), bucket);
    });
    Bucket largest{};
    for (std::size_t value = 0; value < digit.values; ++value) {
      Bucket large = part(value);
      if (large.size() <= most_alone) continue;
      if (large.size() > largest.size()) std::swap(large, largest);
      RadixSort(team_, line_, depth_ + 1, backlog_).sort(large);
    }
    return largest;
  }

  const Team& team_;
  const LongLine& line_;
  Member& leader_;
  const Ordering& ordering_;
  std::size_t depth_;
  Backlog* backlog_;
};

/// A lone thread sorts bare integers where they lie, if it has the vectors for that.
bool try_quicksort(Member& member, const LongLine& line) {
  const Ordering& ordering = member.port.kernel().ordering;
  const OrderSteps& steps = ordering.fields[0];
  const Column& column = line.shared.columns[0];
  if (!ordering.flipped_bits || steps.quicksort == nullptr || std::cmp_not_equal(column.pitch, steps.bytes))
    return false;

  std::byte* const words = column.at(line.shared.origin);
  const std::uint64_t bits = *ordering.flipped_bits;
  if (const std::byte* const input = member.port.plain_items(line.in)) {
    std::memmove(words, input, line.length * steps.bytes);
  } else {
    copy_items(member, line.in, line.shared, 0, line.length);
  }
  if (bits != 0) steps.flip(words, line.length, bits);
  steps.quicksort(words, line.length);
  if (bits != 0) steps.flip(words, line.length, bits);
  if (!line.shared_is_out) copy_items(member, line.shared, line.out, 0, line.kept);
  return true;
}

}  // namespace

SplitRoom::SplitRoom(const Port& port, Arena& arena, std::uint64_t longest) {
  if (longest == 0) return;
  const Ordering& ordering = port.kernel().ordering;
  const auto fitting = static_cast<unsigned>(std::bit_width(kMostCombiningBuffers / ordering.fields.size()) - 1);
  bits = std::clamp(std::min(std::max(ideal_bits(longest), kByteBits), fitting), kFewestSplitBits, kMostDigitBits);
  const std::size_t buckets = std::size_t{1} << bits;
  counts = arena.take<std::uint64_t>(kPiecesEach * buckets);
  // Halving leads to a bucket that fits in any batch. One from a backlog may start a level deeper.
  const auto depths = static_cast<std::size_t>(std::bit_width(longest / kSmallestBatch)) + 1;
  bounds = arena.take<std::uint64_t>(depths * (buckets + 1));
  ranges = arena.take<KeyRange>(kPiecesEach);
  digits = arena.take<std::uint16_t>(port.tile());
  const std::span fields = ordering.fields;
  auto* const room = arena.take<Scatter>(fields.size());
  for (std::size_t f = 0; f < fields.size(); f += scatters.back().fields) {
    const std::size_t together = f + 1 < fields.size() && fields[f + 1].bytes == fields[f].bytes ? 2 : 1;
    scatters = {room, scatters.size() + 1};
    scatters.back() = {.first_field = f,
                       .fields = together,
                       .ends = arena.take<std::uint64_t>(buckets),
                       .buffers = arena.take<std::byte>(buckets * together * kCombinedBytes)};
  }
}

void radix_sort(const Team& team, const LongLine& line) {
  const Bucket all{&line.in, 0, line.length, 0};
  if (team.size() == 1) {
    if (!try_quicksort(team.members()[0], line)) RadixSort(team, line, 0).sort(all);
    return;
  }
  Backlog backlog{};
  const RadixSort together(team, line, 0, &backlog);
  together.sort(all);
  together.clear_backlog();
}

}  // namespace upsweep::cpu
