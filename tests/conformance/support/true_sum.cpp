#include "true_sum.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstdint>
#include <limits>

namespace conformance {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

template <class T>
constexpr int kDigits = std::numeric_limits<T>::digits;

/// Every T is a whole multiple of 2 to the minus this.
template <class T>
constexpr int kScale = kDigits<T> - std::numeric_limits<T>::min_exponent;

template <class T>
Integer scaled(T item) {
  int exponent = 0;
  const Integer whole(static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(item), &exponent), kDigits<T>)));
  const int shift = exponent - kDigits<T> + kScale<T>;
  const Integer size = shift >= 0 ? whole << shift : whole >> -shift;
  return item < 0 ? -size : size;
}

template <class T>
T nearest(const Integer& size) {
  const int shift = std::max(0, static_cast<int>(msb(size)) + 1 - kDigits<T>);
  const Integer below = size >> shift;
  const Integer down = size - (below << shift);
  const Integer up = ((below + 1) << shift) - size;
  const bool goes_up = up < down || (up == down && bit_test(below, 0));
  return std::ldexp(static_cast<T>(below.convert_to<std::uint64_t>() + goes_up), shift - kScale<T>);
}

}  // namespace

template <class T>
T true_sum(const std::vector<T>& items, std::uint64_t repeats) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  Integer sum;
  bool is_above_all = false;
  bool is_below_all = false;
  for (const T item : items) {
    is_above_all = is_above_all || !(item < kInfinity);
    is_below_all = is_below_all || !(item > -kInfinity);
    if (std::isfinite(item)) sum += scaled(item);
  }
  if (is_above_all) return is_below_all ? std::numeric_limits<T>::quiet_NaN() : kInfinity;
  if (is_below_all) return -kInfinity;
  sum *= repeats;
  if (sum == 0) return 0;
  return sum > 0 ? nearest<T>(sum) : -nearest<T>(-sum);
}

template float true_sum(const std::vector<float>&, std::uint64_t);
template double true_sum(const std::vector<double>&, std::uint64_t);

}  // namespace conformance
