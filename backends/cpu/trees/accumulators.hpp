#pragma once

#include <cstddef>

#include "cpu/interpreter/frame.hpp"
#include "cpu/interpreter/indexed.hpp"
#include "cpu/kernel.hpp"
#include "cpu/threads/arena.hpp"
#include "cpu/trees/plan.hpp"

namespace upsweep::cpu {

/// A place in an array of accumulators, which is held as one array for each field.
struct Columns {
  std::byte* const* fields = nullptr;
  std::size_t at = 0;

  friend Columns operator+(Columns columns, std::size_t offset) { return {columns.fields, columns.at + offset}; }
};

/// An odd number of cache lines, for items of four bytes, so that the planes spread over the cache's sets.
inline std::size_t plane_pitch(std::size_t lanes) { return ((lanes + 15) / 16 | 1) * 16; }

/// One thread's means to make, move, combine and store arrays of a kernel's accumulator.
class Accumulators {
 public:
  Accumulators(const Kernel& kernel, const Context& context, Arena& arena, const Plan& plan);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  [[nodiscard]] const Context& context() const { return context_; }

  [[nodiscard]] Arena& arena() const { return arena_; }

  [[nodiscard]] std::size_t field_count() const { return kernel_.fields.size(); }

  [[nodiscard]] std::byte* address(Columns columns, std::size_t field) const {
    return columns.fields[field] + columns.at * kernel_.fields[field].item_bytes;
  }

  static Columns allocate(const Kernel& kernel, Arena& arena, std::size_t count);
  Columns allocate(std::size_t count) { return allocate(kernel_, arena_, count); }

  void copy(Columns from, Columns to, std::size_t count = 1) const;
  void fill(Columns one, Columns to, std::size_t count) const;
  /// The Moves of these names.
  void gather(Columns array, const std::uint32_t* picks, Columns to, std::size_t count) const;
  void scatter(Columns from, const std::uint32_t* picks, Columns array, std::size_t count) const;
  /// These two part and join `count` runs of `width` accumulators.
  void split(Columns items, Columns evens, Columns odds, std::size_t count, std::size_t width) const;
  void merge(Columns evens, Columns odds, Columns items, std::size_t count, std::size_t width) const;

  /// `out[i] = op(left[i], right[i])`. `out` overlaps neither operand.
  void combine(Columns left, Columns right, Columns out, std::size_t count = 1);

  /// Whether `totals` and `prefixes` can take that many items.
  [[nodiscard]] bool can_fuse(std::size_t count) const {
    const std::size_t granule = context_.native.totals != nullptr ? kNativeGranule : kernel_.fused.granule;
    return granule != 0 && (count & (granule - 1)) == 0;
  }
  /// The fused steps of these names, or their native code.
  void totals(Columns items, Columns totals, std::size_t count);
  void prefixes(Columns items, Columns coarse, Columns fine, std::size_t count, bool has_first);

  /// For each line of a bundle: the program's init or identity, or zeros if it has neither.
  [[nodiscard]] Columns seed() const { return seed_; }
  /// The same for what every prefix is folded from, if `has_start`: the init, or else the neutral value.
  Columns start() { return kernel_.seed == ir::Seed::init || !kernel_.neutral ? seed_ : neutral(); }
  Columns neutral();
  [[nodiscard]] bool has_start() const { return kernel_.seed == ir::Seed::init || kernel_.neutral; }

  /// At most a tile of input items. They stay valid until the next `load`.
  Columns load(std::uint64_t first, std::size_t count);
  void load_into(std::uint64_t first, std::size_t count, Columns to);
  void prefetch(std::uint64_t first, std::size_t count) const {
    if (context_.is_cold) load_.prefetch(first, count);
  }

  /// What a fused step that reads `items` should prefetch. Inputs that it cannot follow are prefetched here instead.
  const std::byte* look_ahead(std::uint64_t first, std::size_t count, const std::byte* items) const {
    if (kernel_.plain_input && first + count <= context_.launch.buffers[*kernel_.plain_input].count) {
      return plain_item(*kernel_.plain_input, first);
    }
    prefetch(first, count);
    return items;
  }

  /// The address of an item of the kernel's plain input or output.
  [[nodiscard]] std::byte* plain_item(std::size_t slot, std::uint64_t index) const {
    return address_of(context_.launch.buffers[slot]) + index * kernel_.fields[0].item_bytes;
  }

  /// At most a tile of results.
  void store(std::uint64_t first, std::size_t count, Columns results);

  /// Lists the columns' fields as the `which`th accumulator of a function's parameters. There is room for four.
  std::byte** pass(std::size_t which, Columns columns) const {
    std::byte** const pointers = parameters_ + which * field_count();
    for (std::size_t f = 0; f < field_count(); ++f) pointers[f] = address(columns, f);
    return pointers;
  }

 private:
  const Kernel& kernel_;
  const Context& context_;
  Arena& arena_;
  std::size_t capacity_;
  std::size_t width_;  // of a bundle, and the vector by which a pass may overshoot it
  Frame load_;
  Frame combine_;
  Frame store_;
  std::byte** loaded_;
  std::byte** parameters_;
  Columns seed_;
};

}  // namespace upsweep::cpu
