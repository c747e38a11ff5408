#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace upsweep::detail {

template <class Signature>
class InlineFunction;

/// As std::function, for a lambda that captures a few references or numbers. It never allocates, and so cannot fail
/// where a call has no name to give the error.
template <class Result, class... Arguments>
class InlineFunction<Result(Arguments...)> {
 public:
  InlineFunction() = default;

  template <std::invocable<Arguments...> F>
    requires(!std::same_as<F, InlineFunction>)
  InlineFunction(F f)
      : call_([](const std::byte* held, Arguments... arguments) -> Result {
          return (*std::launder(reinterpret_cast<const F*>(held)))(arguments...);
        }) {
    static_assert(std::is_trivially_copy_constructible_v<F> && sizeof(F) <= sizeof held_ &&
                  alignof(F) <= alignof(void*));
    std::construct_at(reinterpret_cast<F*>(held_.data()), f);
  }

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Arguments... arguments) const { return call_(held_.data(), arguments...); }

 private:
  Result (*call_)(const std::byte*, Arguments...) = nullptr;
  alignas(void*) std::array<std::byte, 64> held_{};
};

}  // namespace upsweep::detail
