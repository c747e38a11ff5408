// The host reference's reduce and scans of a whole array, and its operators. <upsweep/reference.hpp> states the order.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/reference_exact.hpp>
#include <upsweep/detail/reference_logaddexp.hpp>
#include <utility>
#include <vector>

namespace upsweep::reference {
namespace detail {

template <class T>
concept Complex = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

struct Plus {
  template <class T>
  static T identity() {
    return T{0};
  }

  template <class T>
  static T apply(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    } else {
      return a + b;
    }
  }
};

struct Times {
  template <class T>
  static T identity() {
    return T{1};
  }

  template <class T>
  static T apply(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
    } else if constexpr (Complex<T>) {
      // The standard's product may differ where it meets an infinity.
      return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
    } else {
      return a * b;
    }
  }
};

struct Min {
  template <class T>
  static T identity() {
    return std::is_floating_point_v<T> ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();
  }

  template <class T>
  static T apply(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<T>::quiet_NaN();
      if (a == b) return std::signbit(a) ? a : b;
    }
    return a < b ? a : b;
  }
};

struct Max {
  template <class T>
  static T identity() {
    if constexpr (std::is_floating_point_v<T>) {
      return -std::numeric_limits<T>::infinity();
    } else {
      return std::numeric_limits<T>::lowest();
    }
  }

  template <class T>
  static T apply(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<T>::quiet_NaN();
      if (a == b) return std::signbit(a) ? b : a;
    }
    return a < b ? b : a;
  }
};

/// Min or Max, with NaN as no item at all.
template <class Extreme>
struct SkippingNan {
  template <class T>
  static T identity() {
    return std::is_floating_point_v<T> ? std::numeric_limits<T>::quiet_NaN() : Extreme::template identity<T>();
  }

  template <class T>
  static T apply(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(b)) return a;
      if (std::isnan(a)) return b;
    }
    return Extreme::apply(a, b);
  }
};

/// Extends one of the rules above from numbers to tuples and arrays, field by field.
template <class Rule>
struct Builtin {
  template <class T>
  T operator()(const T& a, const T& b) const {
    if constexpr (std::is_arithmetic_v<T> || Complex<T>) {
      return Rule::apply(a, b);
    } else {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return T{(*this)(std::get<I>(a), std::get<I>(b))...};
      }(std::make_index_sequence<std::tuple_size_v<T>>{});
    }
  }

  template <class T>
  static T identity() {
    if constexpr (std::is_arithmetic_v<T> || Complex<T>) {
      return Rule::template identity<T>();
    } else {
      return std::apply([]<class... Fields>(const Fields&...) { return T{identity<Fields>()...}; }, T{});
    }
  }
};

struct NoInit {};

/// T, with `float` for each `half` or `bfloat16` in it.
template <class T>
struct Promote : std::type_identity<T> {};
template <class T>
  requires requires { typename T::Promoted; }
struct Promote<T> : std::type_identity<typename T::Promoted> {};
template <class... Ts>
struct Promote<std::tuple<Ts...>> : std::type_identity<std::tuple<typename Promote<Ts>::type...>> {};

template <class A, class Range>
using Accumulator = std::conditional_t<std::is_void_v<A>, typename Promote<std::ranges::range_value_t<Range>>::type, A>;

struct ExactSum {};

/// The true sum of the items added so far, field by field.
template <class A>
class ExactTotal {
 public:
  template <class Init>
  ExactTotal(ExactSum /*op*/, const Init& init) {
    if constexpr (!std::is_same_v<Init, NoInit>) add(init);
  }

  template <class Item>
  void add(const Item& item) {
    sum_.add(static_cast<A>(item));
  }

  [[nodiscard]] A value() const { return sum_.rounded(); }

 private:
  TrueSum<A> sum_;
};

/// The prefix of the items added so far. It holds one block for each binary digit of their count that is 1.
template <class A, class Op>
class Prefix {
 public:
  template <class Init>
  Prefix(Op op, const Init& init) : op_(std::move(op)) {
    if constexpr (!std::is_same_v<Init, NoInit>) init_.emplace(static_cast<A>(init));
  }

  template <class Item>
  void add(const Item& item) {
    // As in adding 1 to the count, each carry joins two blocks of one size.
    auto total = static_cast<A>(item);
    for (std::size_t digits = count_++; digits % 2 == 1; digits /= 2) total = combine(blocks_[--depth_].total, total);
    const bool is_first = depth_ == 0 && !init_;
    blocks_[depth_].prefix = is_first ? total : combine(value(), total);
    blocks_[depth_++].total = total;
  }

  [[nodiscard]] A value() const {
    if (depth_ > 0) return blocks_[depth_ - 1].prefix;
    if (init_) return *init_;
    if constexpr (requires { Op::template identity<A>(); }) {
      return Op::template identity<A>();
    } else {
      throw std::invalid_argument("upsweep::reference: the prefix of no items needs an init with this operator");
    }
  }

 private:
  struct Block {
    A total;
    A prefix;  ///< Of everything up to the end of this block.
  };

  A combine(const A& left, const A& right) { return static_cast<A>(op_(left, right)); }

  Op op_;
  std::optional<A> init_;
  std::array<Block, std::numeric_limits<std::size_t>::digits> blocks_{};
  std::size_t depth_ = 0;
  std::size_t count_ = 0;
};

/// What a reduce adds its items to.
template <class A, class Op>
using Total = std::conditional_t<std::is_same_v<Op, ExactSum>, ExactTotal<A>, Prefix<A, Op>>;

}  // namespace detail

/// Integers wrap.
inline constexpr detail::Builtin<detail::Plus> plus;
inline constexpr detail::Builtin<detail::Times> times;

/// For floats, `min` and `max` return NaN if either side is NaN, and put -0 below +0.
inline constexpr detail::Builtin<detail::Min> min;
inline constexpr detail::Builtin<detail::Max> max;

/// The same, but NaN only if both sides are.
inline constexpr detail::Builtin<detail::SkippingNan<detail::Min>> fmin;
inline constexpr detail::Builtin<detail::SkippingNan<detail::Max>> fmax;

/// `log(exp(a) + exp(b))`, for floats.
inline constexpr detail::Builtin<detail::LogAddExp> logaddexp;

/// For the reduces: the true sum of the items and `init`, rounded once. A NaN, or both infinities, gives NaN, and an
/// exact zero is +0. Integers wrap.
inline constexpr detail::ExactSum exact_sum;

/// Combines `init`, if given, and all the items. They, and the operator's results, are converted by `static_cast` to
/// the accumulator: A if it is given, else the range's value type, with a 16-bit float as `float`. With no items and no
/// `init`, the operators above give their identity, and any other throws `std::invalid_argument`.
template <class A = void, std::ranges::input_range Range, class Op = detail::Builtin<detail::Plus>,
          class Init = detail::NoInit>
[[nodiscard]] auto reduce(Range&& items, Op op = {}, const Init& init = {}) {
  detail::Total<detail::Accumulator<A, Range>, Op> total(std::move(op), init);
  for (const auto& item : items) total.add(item);
  return total.value();
}

/// A vector whose item i is the `reduce` of the first i + 1 items.
template <class A = void, std::ranges::sized_range Range, class Op = detail::Builtin<detail::Plus>,
          class Init = detail::NoInit>
[[nodiscard]] auto inclusive_scan(Range&& items, Op op = {}, const Init& init = {}) {
  detail::Prefix<detail::Accumulator<A, Range>, Op> prefix(std::move(op), init);
  std::vector<detail::Accumulator<A, Range>> results;
  results.reserve(static_cast<std::size_t>(std::ranges::size(items)));
  for (const auto& item : items) {
    prefix.add(item);
    results.push_back(prefix.value());
  }
  return results;
}

/// A vector whose item i is the `reduce` of the first i items.
template <class A = void, std::ranges::sized_range Range, class Op = detail::Builtin<detail::Plus>,
          class Init = detail::NoInit>
[[nodiscard]] auto exclusive_scan(Range&& items, Op op = {}, const Init& init = {}) {
  detail::Prefix<detail::Accumulator<A, Range>, Op> prefix(std::move(op), init);
  std::vector<detail::Accumulator<A, Range>> results;
  results.reserve(static_cast<std::size_t>(std::ranges::size(items)));
  for (const auto& item : items) {
    results.push_back(prefix.value());
    prefix.add(item);
  }
  return results;
}

}  // namespace upsweep::reference
