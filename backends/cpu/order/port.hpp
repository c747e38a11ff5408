#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cpu/interpreter/frame.hpp"
#include "cpu/interpreter/tiles.hpp"
#include "cpu/kernel.hpp"

namespace upsweep::cpu {

/// An array for each field of some items, or for each word of their keys.
using Arrays = std::byte* const*;

/// Takes an array of `count` for each of `kinds`.
std::byte** take_arrays(Arena& arena, const std::vector<OrderSteps>& kinds, std::size_t count);

/// Where items are read or written: in memory, or through the kernel's `load` and `store`.
struct Place {
  const Column* columns = nullptr;  ///< One for each field, if they are in memory.
  std::uint64_t origin = 0;         ///< What positions count from.
  bool is_second = false;           ///< Whether to run `load_second`.

  [[nodiscard]] Place from(std::uint64_t position) const { return {columns, origin + position, is_second}; }
};

/// The fields of the items that are read. `keys` gives at least those that `order` takes.
enum class Wanted : bool { keys, all };

/// One thread's way to the items and their keys. Arrays that it returns last until the next such call.
class Port {
 public:
  Port(const Kernel& kernel, const Context& context, Arena& arena, std::size_t tile);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] bool streams() const { return context_.is_cold; }
  [[nodiscard]] std::size_t tile() const { return tile_; }

  /// Up to a tile of items. If they are to have positions, those count from the place's origin.
  Arrays read(const Place& place, std::uint64_t first, std::size_t count, Wanted wanted = Wanted::all);
  /// These two move any number, to or from position `at` of some arrays.
  void read(const Place& place, std::uint64_t first, std::size_t count, Arrays items, std::size_t at);
  void write(const Place& place, std::uint64_t first, std::size_t count, Arrays items, std::size_t at);

  /// Where the items lie, if they are a buffer of numbers that `load` merely reads. Otherwise null.
  [[nodiscard]] const std::byte* plain_items(const Place& place) const;

  /// Runs `order` on up to a tile of items, or of pairs.
  Arrays order(Arrays parameters, std::size_t count);
  /// The same arrays from position `at` on.
  Arrays skip(Arrays items, std::size_t at);

  /// Writes `first` and the numbers after it, as the field that is an item's position.
  void number(Arrays items, std::size_t at, std::uint64_t first, std::size_t count) const;

 private:
  const Kernel& kernel_;
  const Context& context_;
  std::size_t tile_;
  Frame load_;
  std::optional<Frame> load_second_;
  std::optional<Frame> key_load_;
  Frame order_;
  Frame store_;
  std::byte** staged_;
  std::byte** read_;
  std::byte** ordered_;
  std::byte** skipped_;
};

}  // namespace upsweep::cpu
