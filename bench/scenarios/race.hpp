// Sets a call beside the serial loop that a user already has. That loop gives the right answer, and on the CPU it also
// sets the pace.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <upsweep/cpu.hpp>
#include <utility>

#include "scenarios/data.hpp"
#include "scenarios/scenario.hpp"

namespace bench {

using U8 = std::uint8_t;
using U32 = std::uint32_t;

inline bool is_cpu(const up::Queue& q) { return q.device().id().starts_with("cpu"); }

/// A buffer, and its twin for the serial loop. On the CPU the twin is a buffer too, so that both have the same kind of
/// pages, and the same input is one buffer.
template <class T>
class Twins {
 public:
  static Twins input(const up::Queue& q, const up::Buffer<T>& items) { return {q, items, items}; }
  static Twins input(const up::Queue& q, const std::vector<T>& items) { return input(q, q.upload(items)); }
  static Twins output(const up::Queue& q, std::size_t count) {
    const auto zeros = [&] {
      auto items = q.allocate<T>(count);
      up::fill(q, items, T{});
      return items;
    };
    const up::Buffer<T> ours = zeros();
    return {q, ours, is_cpu(q) ? zeros() : ours};
  }

  [[nodiscard]] std::string difference(const up::Queue& q) const {
    return difference_of(q, buffer, std::vector<T>(twin.begin(), twin.end()));
  }

  up::Buffer<T> buffer;
  std::span<T> twin;

 private:
  Twins(const up::Queue& q, up::Buffer<T> ours, up::Buffer<T> theirs) : buffer(std::move(ours)) {
    if (is_cpu(q)) {
      twin = up::cpu::native(theirs);
      owner_ = std::make_shared<up::Buffer<T>>(std::move(theirs));
    } else {
      const auto items = std::make_shared<std::vector<T>>(q.download(theirs));
      twin = *items;
      owner_ = items;
    }
  }

  std::shared_ptr<void> owner_;
};

/// An output whose items need only be alike.
template <class T, class Alike>
struct Loosely {
  [[nodiscard]] std::string difference(const up::Queue& q) const {
    const std::vector<T> items = q.download(twins.buffer);
    const auto wrong = std::ranges::mismatch(items, twins.twin, alike).in1;
    return wrong == items.end() ? "" : fmt::format("item {} is not the serial loop's", wrong - items.begin());
  }

  Twins<T> twins;
  Alike alike;
};

template <class T, class Alike>
Loosely<T, Alike> loosely(const Twins<T>& twins, Alike alike) {
  return {twins, alike};
}

/// The tolerance is a fraction of the item, or of `scale` if that is more.
template <class T>
auto nearly(const Twins<T>& twins, float tolerance, float scale = 0) {
  return loosely(twins, [=](float a, float b) { return std::abs(a - b) <= tolerance * std::max(std::abs(b), scale); });
}

/// Both start each call afresh. What they return, if anything, must agree, and so must the outputs.
template <class Ours, class Serial, class... Outputs>
Trial race(const up::Queue& q, std::size_t bytes, const Ours& ours, const Serial& serial, const Outputs&... outputs) {
  const auto check = [=] {
    std::string difference;
    if constexpr (std::is_void_v<decltype(ours())>) {
      ours();
      serial();
    } else {
      difference = difference_of(q, q.upload<std::size_t>({ours().get()}), {serial()});
    }
    ((difference += outputs.difference(q)), ...);
    return difference;
  };
  Trial trial{bytes, ours, check};
  if (is_cpu(q)) trial.yardsticks.push_back({"serial loop", serial});
  return trial;
}

inline Twins<U32> numbers_below(const up::Queue& q, std::size_t count, std::size_t limit) {
  return Twins<U32>::input(q, tabulated<U32>(q, count, [&](auto i) { return scrambled(i) % static_cast<U32>(limit); }));
}

/// From 1 to 4.
inline Twins<float> whole_floats(const up::Queue& q, std::size_t count) {
  return Twins<float>::input(q, tabulated<float>(q, count, [](auto i) { return (scrambled(i, 7) >> 30U) + 1; }));
}

/// Positions have 32 bits, so larger inputs are cut short.
template <class Prepare, class... Options>
Scenario scenario(const std::string& name, Prepare prepare, Options... options) {
  return {name, [=](const up::Queue& q, std::size_t bytes) {
            return prepare(q, std::min<std::size_t>(bytes, UINT32_MAX), options...);
          }};
}

}  // namespace bench
