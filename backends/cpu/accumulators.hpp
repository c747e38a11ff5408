#pragma once

#include <cstddef>

#include "cpu/arena.hpp"
#include "cpu/frame.hpp"
#include "cpu/indexed.hpp"
#include "cpu/kernel.hpp"

namespace upsweep::cpu {

/// A place in an array of accumulators, which is held as one array for each field.
struct Columns {
  std::byte* const* fields = nullptr;
  std::size_t at = 0;

  friend Columns operator+(Columns columns, std::size_t offset) { return {columns.fields, columns.at + offset}; }
};

/// One thread's means to make, move, combine and store arrays of a kernel's accumulator.
class Accumulators {
 public:
  Accumulators(const Kernel& kernel, const Call& call, Arena& arena);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  [[nodiscard]] const Call& call() const { return call_; }

  [[nodiscard]] std::byte* address(Columns columns, std::size_t field) const {
    return columns.fields[field] + columns.at * kernel_.fields[field].item_bytes;
  }

  static Columns allocate(const Kernel& kernel, Arena& arena, std::size_t count);
  Columns allocate(std::size_t count) { return allocate(kernel_, arena_, count); }

  void copy(Columns from, Columns to, std::size_t count = 1) const;
  void split(Columns items, Columns evens, Columns odds, std::size_t count) const;
  void merge(Columns evens, Columns odds, Columns items, std::size_t count) const;

  /// `out[i] = op(left[i], right[i])`. `out` overlaps neither operand.
  void combine(Columns left, Columns right, Columns out, std::size_t count = 1);

  /// One accumulator: the program's init or identity, or zeros if it has neither.
  Columns seed();

  /// At most a tile of input items. They stay valid until the next `load`.
  Columns load(std::uint64_t first, std::size_t count);
  void prefetch(std::uint64_t first, std::size_t count) const {
    if (call_.streaming != nullptr) load_.prefetch(first, count);
  }

  /// The address of an item of the kernel's plain input or output.
  [[nodiscard]] std::byte* plain_item(std::size_t slot, std::uint64_t index) const {
    return address_of(call_.launch.buffers[slot]) + index * kernel_.fields[0].item_bytes;
  }

  /// At most a tile of results.
  void store(std::uint64_t first, std::size_t count, Columns results);

 private:
  [[nodiscard]] std::size_t field_count() const { return kernel_.fields.size(); }

  const Kernel& kernel_;
  const Call& call_;
  Arena& arena_;
  std::size_t capacity_;
  Frame load_;
  Frame combine_;
  Frame store_;
  std::byte** loaded_;
  std::byte** parameters_;
};

}  // namespace upsweep::cpu
