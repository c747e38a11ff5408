// Loops over arrays of items, built for each instruction set and chosen for this processor at run time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// `out[i] = op(a[i], b[i], c[i])`. Every pointer must be readable, used or not.
using ArithmeticStep = void (*)(void* out, const void* a, const void* b, const void* c, std::size_t count);

ArithmeticStep arithmetic_step(ir::Op op, ir::Type source, ir::Type result);

/// Keeps the items that are in both masks, and returns whether there are any. `out` may be `a`.
bool both_masks(void* out, const void* a, const void* b, std::size_t count);

/// Ways to move items of one size. `count` is the length of the longest array.
struct Moves {
  std::size_t item_bytes;
  void (*split)(const void* items, void* evens, void* odds, std::size_t count);
  void (*merge)(const void* evens, const void* odds, void* items, std::size_t count);
  void (*reverse)(const void* items, void* reversed, std::size_t count);
  /// These two move items from, and to, places that are `pitch` bytes apart.
  void (*pick)(const std::byte* first, std::ptrdiff_t pitch, void* items, std::size_t count);
  void (*spread)(const void* items, std::byte* first, std::ptrdiff_t pitch, std::size_t count);
  /// These two move them from, and to, the listed positions of an array.
  void (*gather)(const void* array, const std::uint32_t* picks, void* items, std::size_t count);
  void (*scatter)(const void* items, const std::uint32_t* picks, void* array, std::size_t count);
  /// Repeats the first item.
  void (*fill)(void* items, std::size_t count);
};

Moves moves_for(ir::Type type);

/// Copies around the caches, which saves reading the destination first. Call `finish_streaming` before another thread
/// reads it.
using StreamingCopy = void (*)(void* destination, const void* source, std::size_t bytes);

StreamingCopy streaming_copy();
void finish_streaming();

/// Such as "AVX2".
const char* instruction_set();

}  // namespace upsweep::cpu
