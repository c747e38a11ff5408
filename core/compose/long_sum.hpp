// Adding floats with no rounding, as integers in units of the least subnormal, and rounding such a sum once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "compose/results.hpp"

namespace upsweep::detail {

/// A sum as one long integer in two's complement: u64 words from the lowest up, and then flags for what is not finite.
class LongSum {
 public:
  static constexpr std::size_t kAnyCount = INT64_MAX;

  /// For up to `count` numbers of a floating type.
  LongSum(Type type, std::size_t count);

  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] std::size_t bytes() const { return 8 * words_ + 1; }
  /// Whether a LimbSum would have anything in that one of its last limbs.
  static Value<bool> has_special(std::span<const Ref> sum, std::uint32_t special);

  Refs of(Trace& trace, Ref number) const;
  Refs add(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) const;
  [[nodiscard]] Ref rounded(std::span<const Ref> sum) const;

 private:
  Type type_;
  std::size_t words_;
};

/// A sum as limbs of 64 bits, to each of which go the numbers of a few exponents. They are so few that no limb can
/// overflow, so adding takes no carries, and can be done by atomics. The last limbs are for what is not finite.
class LimbSum {
 public:
  using Limb = Value<std::uint32_t>;
  /// Records the read of a limb.
  using Reader = InlineFunction<Value<std::uint64_t>(Limb)>;

  /// +infinity, -infinity, +NaN and -NaN. With one sign each, they cannot cancel.
  static constexpr std::uint32_t kSpecialLimbs = 4;
  static constexpr std::uint32_t kDigitBits = 32;

  /// For up to `count` numbers of a floating type, and an init.
  LimbSum(Type type, std::size_t count);
  /// One that is the same for any count, with a limb for each half word of a LongSum. It has no `terms`.
  static LimbSum of_digits(Type type);

  /// It is not for 2^35 numbers or so, which leave a limb no room.
  [[nodiscard]] bool is_possible() const { return exponents_ >= 2; }
  [[nodiscard]] std::uint32_t width() const { return static_cast<std::uint32_t>(exponents_); }
  [[nodiscard]] std::uint32_t finite_limbs() const;
  [[nodiscard]] std::uint32_t limbs() const { return finite_limbs() + kSpecialLimbs; }

  /// Pairs of a limb, and the u64 to add to it.
  Refs terms(Trace& trace, Ref number) const;
  [[nodiscard]] Ref rounded(const Reader& read) const;

 private:
  Type type_;
  int exponents_;  // in each limb
};

}  // namespace upsweep::detail
