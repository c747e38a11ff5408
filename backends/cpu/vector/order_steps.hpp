// The loops that put items in order, built for each instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/vector/steps.hpp"

namespace upsweep::cpu {

/// A digit of this many bits has counters that fit in the first-level cache.
inline constexpr unsigned kMostDigitBits = 11;
/// What a split gathers for each bucket and field before it writes to memory.
inline constexpr std::size_t kCombinedBytes = 128;

/// How many words past their end a sort may read.
inline constexpr std::size_t kSortOverrun = 16;
/// How many a merge of bare words may write.
inline constexpr std::size_t kMergeOverrun = 48;

/// The least key and the greatest.
struct KeyRange {
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
};

/// One field of many items.
struct Column {
  std::byte* first;
  std::ptrdiff_t pitch;

  [[nodiscard]] std::byte* at(std::uint64_t position) const {
    return first + static_cast<std::ptrdiff_t>(position) * pitch;
  }
};

/// Sends a field, or two of one size, to their buckets, through a write-combining buffer for each.
struct Scatter {
  std::size_t first_field;
  std::size_t fields;
  std::array<Column, 2> to{};
  const std::uint64_t* starts = nullptr;  ///< The position of each bucket's first item,
  std::uint64_t* ends;                    ///< and of its next.
  std::byte* buffers;
  bool streams = false;  ///< Whether to write around the caches.
};

/// Steps on unsigned words of one size. A pick is a position in an array.
struct OrderSteps {
  std::size_t bytes;
  decltype(Moves::gather) gather;
  /// Lists the words that are in the range, and returns how many there are.
  std::size_t (*pick)(const void* words, std::size_t count, KeyRange range, std::uint32_t* picks);
  std::size_t (*count_zeros)(const void* words, std::size_t count);
  void (*widen)(const void* words, std::size_t count, KeyRange& range);
  void (*flip)(void* words, std::size_t count, std::uint64_t bits);
  /// `(word - low) >> shift`.
  void (*digits)(const void* words, std::size_t count, std::uint64_t low, unsigned shift, std::uint16_t* digits);
  /// The same, above a pick of `pick_bits`.
  void (*pack)(const void* words, std::size_t count, std::uint64_t low, unsigned shift, const std::uint32_t* picks,
               unsigned pick_bits, std::uint64_t* packed);
  /// Sorts the words between each bound and the next. Any that differ only in `sorted_bits` low bits are in order.
  void (*sort)(void* words, void* spare, std::span<const std::uint32_t> bounds, unsigned sorted_bits);
  /// Lists the stable order of words whose range fits in kMostDigitBits.
  void (*sort_by_counting)(const void* words, std::size_t count, KeyRange range, std::uint32_t* picks);
  /// Sorts any number where they lie. It is null unless that is as quick as splitting them into batches.
  void (*quicksort)(void* words, std::size_t count);
  /// Lists the merged order of the words before `middle` and those from there to `count`. There must be some of each.
  /// If they are not sorted, it still lists each once, but may read as many words again past their end.
  void (*merge)(const void* words, std::size_t middle, std::size_t count, std::uint32_t* picks);
  /// Writes the merged words themselves, or returns false if a run is not sorted. There is a gap of kSortOverrun after
  /// each run. It is null without wide vectors.
  bool (*merge_bare)(void* words, std::size_t first_count, std::size_t second_count, void* merged);
  /// Sets `before` where the left word is below the right, clears it where it is above, and leaves the rest.
  void (*compare)(const void* left, const void* right, std::size_t count, std::uint8_t* before);
  void (*scatter)(const Scatter& scatter, std::byte* const* fields, const std::uint16_t* digits, std::size_t count);
  /// Empties the buffers.
  void (*flush)(const Scatter& scatter, std::size_t buckets);
};

OrderSteps order_steps(ir::Type type);

/// Merges that advance in lockstep, each from two runs of one array.
struct MergeLanes {
  static constexpr std::size_t kCount = 128;

  std::uint32_t a[kCount];
  std::uint32_t a_end[kCount];
  std::uint32_t b[kCount];
  std::uint32_t b_end[kCount];
  std::uint32_t b_at_hand[kCount];  ///< `b`, or at its end the one before.
  std::uint32_t out[kCount];
};

/// Has each lane that has an item left put one in `picks`. The others write to `picks[idle]`.
using MergeStep = void (*)(MergeLanes& lanes, std::size_t count, const std::uint8_t* is_b_first, std::uint32_t* picks,
                           std::uint32_t idle);

MergeStep merge_step();

}  // namespace upsweep::cpu
