#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/segments/offsets.hpp"

namespace upsweep::cpu {

/// In items. Finding a smaller portion would take much of the time that it saves.
inline constexpr std::uint64_t kLeastPortion = 16 << 10;

/// A point between two segments, by how many segments and items come before it.
struct Boundary {
  std::uint64_t segment = 0;
  std::uint64_t place = 0;
};

/// Neighbouring segments that one thread takes. Whatever the offsets say, no two portions have a place in common.
struct Portion {
  Boundary from;
  Boundary to;

  /// In items, of which each segment costs as much as a few.
  [[nodiscard]] std::uint64_t work() const { return to.place - from.place + 8 * (to.segment - from.segment); }
};

/// Divides a launch's segments among threads, from the offsets of only a few.
class Portions {
 public:
  /// At first, all are in one portion.
  Portions(const Kernel& kernel, const Context& context, Arena& arena);

  [[nodiscard]] const Portion& all() const { return all_; }
  void divide(unsigned workers);

  [[nodiscard]] std::span<const Portion> portions() const { return portions_; }
  /// The segments that are in no portion, as they would hold the other threads up.
  [[nodiscard]] std::span<const Piece> giants() const { return giants_; }

 private:
  void halve(const Portion& portion);
  /// Returns false if the portion is no giant.
  bool add_giant(const Portion& portion);

  const Kernel& kernel_;
  Arena& arena_;
  Offsets offsets_;
  Portion all_;
  std::uint64_t most_work_ = 0;
  std::span<Portion> portions_{&all_, 1};
  std::span<Piece> giants_;
};

}  // namespace upsweep::cpu
