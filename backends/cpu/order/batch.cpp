#include "cpu/order/batch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "cpu/order/merger.hpp"

namespace upsweep::cpu {
namespace {

/// A counting sort needs this many items for each value in their range, to pay for its counters.
constexpr std::size_t kFewestForEachCounted = 2;

std::size_t pick_count(const Kernel& kernel, std::size_t capacity) {
  if (kernel.ordering.flipped_bits && ir::stores_each_item(kernel.kind)) return 0;
  return capacity + 1;  // idle lanes write to the last
}

std::size_t key_count(const Kernel& kernel, std::size_t capacity) {
  if (kernel.ordering.flipped_bits) return 0;
  return kernel.program.load_second.results.empty() ? capacity : 2 * (capacity + kSortOverrun);
}

}  // namespace

Batch::Batch(Port& port, Arena& arena, std::size_t capacity)
    : port_(port),
      ordering_(port.kernel().ordering),
      capacity_(capacity),
      items_(take_arrays(arena, ordering_.fields, capacity + std::max(kSortOverrun, kMergeOverrun))),
      keys_(take_arrays(arena, ordering_.words, key_count(port.kernel(), capacity))),
      picks_(arena.take<std::uint32_t>(pick_count(port.kernel(), capacity))),
      packed_(arena.take<std::uint64_t>(ordering_.has_key() && !ordering_.flipped_bits ? capacity + kSortOverrun : 0)),
      spare_(arena.take<std::byte>(capacity *
                                   (ordering_.flipped_bits ? ordering_.fields[0].bytes : sizeof(std::uint64_t)))),
      pairs_(arena.take<std::byte*>(2 * ordering_.fields.size())),
      operands_(arena.take<std::byte*>(2 * ordering_.fields.size())),
      before_(arena.take<std::uint8_t>(MergeLanes::kCount)) {
  const std::size_t fields = ordering_.fields.size();
  for (std::size_t p = 0; p < 2 * fields && !ordering_.has_key(); ++p)
    pairs_[p] = arena.take<std::byte>(port.tile() * ordering_.fields[p % fields].bytes);
}

void Batch::sort(std::size_t count) { sort(std::array{std::uint32_t{0}, static_cast<std::uint32_t>(count)}); }

void Batch::sort(Bounds bounds) {
  const std::size_t count = bounds.back();
  if (!ordering_.has_key()) {
    Merger(*this, count).sort(bounds);
    return;
  }
  if (ordering_.flipped_bits) {
    const OrderSteps& steps = ordering_.fields[0];
    const std::uint64_t bits = *ordering_.flipped_bits;
    if (bits != 0) steps.flip(items_[0], count, bits);
    steps.sort(items_[0], spare_, bounds, 0);
    if (bits != 0) steps.flip(items_[0], count, bits);
    return;
  }
  find_keys(count);
  std::iota(picks_, picks_ + count, 0U);
  sort_picks(0, bounds, 0, true);
  keep_picked(count);
}

// Each pick goes below as much of a key word as fits, which makes any sort of the two stable.
void Batch::sort_picks(std::size_t first, Bounds bounds, std::size_t word, bool is_whole) {
  const OrderSteps& steps = ordering_.words[word];
  const std::size_t count = bounds.back();
  std::uint32_t* const picks = picks_ + first;
  std::uint64_t* const packed = packed_ + first;
  if (!is_whole) steps.gather(keys_[word], picks, spare_, count);
  const void* const keys = is_whole ? keys_[word] : spare_;
  KeyRange range;
  steps.widen(keys, count, range);
  const std::size_t most_counted = std::min(count / kFewestForEachCounted, std::size_t{1} << kMostDigitBits);
  if (is_whole && bounds.size() == 2 && ordering_.words.size() == 1 && range.high - range.low < most_counted) {
    steps.sort_by_counting(keys, count, range, picks);
    return;
  }
  const auto pick_bits = static_cast<unsigned>(std::bit_width(capacity_));
  const unsigned dropped =
      std::max(static_cast<unsigned>(std::bit_width(range.high - range.low)) + pick_bits, 64U) - 64;
  steps.pack(keys, count, range.low, dropped, picks, pick_bits, packed);
  ordering_.packed.sort(packed, spare_, bounds, pick_bits);
  const std::uint32_t mask = (1U << pick_bits) - 1;
  for (std::size_t i = 0; i < count; ++i) picks[i] = static_cast<std::uint32_t>(packed[i]) & mask;

  if (dropped == 0 && ++word == ordering_.words.size()) return;
  for (std::size_t b = 1; b < bounds.size(); ++b) {
    for (std::uint32_t tie = bounds[b - 1], end = 0; tie < bounds[b]; tie = end) {
      for (end = tie + 1; end < bounds[b] && (packed[end] ^ packed[tie]) <= mask;) ++end;
      if (end - tie > 1) sort_picks(first + tie, std::array{0U, end - tie}, word, false);
    }
  }
}

void Batch::merge(std::size_t middle, std::size_t count) {
  if (const auto bits = ordering_.merged_flipped_bits) {
    find_keys(0, middle, 0);
    find_keys(middle, count, kSortOverrun);
    if (ordering_.words[0].merge_bare(keys_[0], middle, count - middle, items_[0])) {
      if (*bits != 0) ordering_.words[0].flip(items_[0], count, *bits);
      return;
    }
  }
  find_keys(count);
  if (ordering_.words.size() == 1) {
    ordering_.words[0].merge(keys_[0], middle, count, picks_);
    keep_picked(count);
  } else {
    Merger(*this, count).merge(static_cast<std::uint32_t>(middle));
  }
}

bool Batch::is_second_first() {
  constexpr std::uint32_t kFirst = 0;
  constexpr std::uint32_t kSecond = 1;
  find_keys(2);
  return *precedes(&kSecond, &kFirst, 1) != 0;
}

void Batch::take_picked(Arrays items, std::size_t count, std::size_t at) {
  for (std::size_t f = 0; f < ordering_.fields.size(); ++f)
    ordering_.fields[f].gather(items[f], picks_, items_[f] + at * ordering_.fields[f].bytes, count);
}

void Batch::keep_picked(std::size_t count) {
  for (std::size_t f = 0; f < ordering_.fields.size(); ++f) {
    ordering_.fields[f].gather(items_[f], picks_, spare_, count);
    std::memcpy(items_[f], spare_, count * ordering_.fields[f].bytes);
  }
}

void Batch::set_bar(std::size_t item) {
  const Arrays bar = port_.skip(items_, item);
  const std::size_t fields = ordering_.fields.size();
  if (ordering_.has_key()) {
    KeyRange range;
    ordering_.words[0].widen(port_.order(bar, 1)[0], 1, range);
    bar_ = range.low;
    return;
  }
  for (std::size_t f = 0; f < fields; ++f) {
    std::memcpy(pairs_[fields + f], bar[f], ordering_.fields[f].bytes);
    port_.kernel().fields[f].fill(pairs_[fields + f], port_.tile());
  }
}

std::size_t Batch::pick_contenders(Arrays items, std::size_t count) {
  if (ordering_.has_key()) {
    // Only a later word can put an item that ties here before the bar.
    const std::uint64_t margin = ordering_.words.size() == 1 ? 1 : 0;
    const Arrays keys = port_.order(items, count);
    return bar_ < margin ? 0 : ordering_.words[0].pick(keys[0], count, {0, bar_ - margin}, picks_);
  }
  const std::size_t fields = ordering_.fields.size();
  std::copy_n(items, fields, operands_);
  std::copy_n(pairs_ + fields, fields, operands_ + fields);
  return ordering_.truths.pick(port_.order(operands_, count)[0], count, {1, 1}, picks_);
}

void Batch::find_keys(std::size_t first, std::size_t end, std::size_t gap) {
  if (!ordering_.has_key()) return;
  for_each_tile(first, end, port_.tile(), [&](std::size_t at, std::size_t some) {
    const Arrays keys = port_.order(port_.skip(items_, at), some);
    for (std::size_t w = 0; w < ordering_.words.size(); ++w)
      std::memcpy(keys_[w] + (at + gap) * ordering_.words[w].bytes, keys[w], some * ordering_.words[w].bytes);
  });
}

const std::uint8_t* Batch::precedes(const std::uint32_t* left, const std::uint32_t* right, std::size_t count) {
  if (ordering_.has_key()) {
    std::fill_n(before_, count, 0);
    for (std::size_t w = ordering_.words.size(); w-- != 0;) {
      ordering_.words[w].gather(keys_[w], left, packed_, count);
      ordering_.words[w].gather(keys_[w], right, spare_, count);
      ordering_.words[w].compare(packed_, spare_, count, before_);
    }
    return before_;
  }
  const std::size_t fields = ordering_.fields.size();
  for (std::size_t f = 0; f < fields; ++f) {
    if (!ordering_.is_compared[f]) continue;
    ordering_.fields[f].gather(items_[f], left, pairs_[f], count);
    ordering_.fields[f].gather(items_[f], right, pairs_[fields + f], count);
  }
  return reinterpret_cast<const std::uint8_t*>(port_.order(pairs_, count)[0]);
}

}  // namespace upsweep::cpu
