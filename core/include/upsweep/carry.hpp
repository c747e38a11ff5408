#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <upsweep/queue.hpp>

namespace upsweep {
namespace detail {

struct CarryState;

UPSWEEP_EXPORT std::shared_ptr<CarryState> new_carry();
UPSWEEP_EXPORT std::uint64_t items_carried(const CarryState& carry);
UPSWEEP_EXPORT void submit_carried(const Queue& queue, const Call& call, CarryState& carry);

}  // namespace detail

/// Goes in the place of `init`, and makes each reduce or scan go on where the last one with it ended. The results have
/// the bits of one call on all the items. T sets the accumulator. It is a shared handle, which any queue accepts.
template <class T>
class Carry {
 public:
  using Item = T;

  Carry() = default;
  /// `init` comes before the first item of all.
  explicit Carry(const T& init) : init_(init) {}

  // There is no move, so no Carry is ever empty.
  Carry(const Carry&) = default;
  Carry& operator=(const Carry&) = default;
  ~Carry() = default;

  /// The number of items so far.
  [[nodiscard]] std::uint64_t size() const { return detail::items_carried(*state_); }

  [[nodiscard]] const std::optional<T>& init() const { return init_; }
  [[nodiscard]] detail::CarryState& state() const { return *state_; }

 private:
  std::optional<T> init_;
  std::shared_ptr<detail::CarryState> state_ = detail::new_carry();
};

namespace detail {

template <class X>
inline constexpr bool kIsCarry = false;
template <class T>
inline constexpr bool kIsCarry<Carry<T>> = true;

}  // namespace detail
}  // namespace upsweep
