#include "hard_sums.hpp"

#include <cmath>
#include <limits>
#include <random>

#include "bins.hpp"

namespace conformance {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;

template <class T>
constexpr int kLeastExponent = Limits<T>::min_exponent - Limits<T>::digits;

/// Of either sign, and below 2^exponent.
template <class T>
T random_below(std::mt19937_64& random, int exponent) {
  const U64 bits = random();
  const T size = std::ldexp(static_cast<T>(bits >> (64 - Limits<T>::digits)), exponent - Limits<T>::digits);
  return bits % 2 == 0 ? size : -size;
}

template <class T>
T random_of_any_size(std::mt19937_64& random) {
  const auto step = static_cast<int>(random() % (Limits<T>::max_exponent - kLeastExponent<T>));
  return random_below<T>(random, Limits<T>::max_exponent - step);
}

template <class T>
std::vector<T> negated(std::vector<T> items) {
  for (T& item : items) item = -item;
  return items;
}

}  // namespace

template <class T>
Lists<T> edge_sums() {
  const T most = Limits<T>::max();
  const T least = Limits<T>::denorm_min();
  const T normal = Limits<T>::min();
  const T infinity = Limits<T>::infinity();
  const T nan = Limits<T>::quiet_NaN();
  const T step = Limits<T>::epsilon();
  const T last_step = most - std::nextafter(most, T{0});
  const Lists<T> positive = {
      {},
      {0},
      {0, 0},
      {1, -1},
      {least, -least},
      // Cancellation.
      {most, 1, -most},
      {most, least, -most},
      {most, most, most, -most, -most, -most, normal},
      {1, -least},
      {T(0.1), T(0.2), T(-0.3)},
      // Subnormals.
      {least},
      {least, least, least},
      {normal, -least},
      {normal - least, least},
      {2 * normal, least},
      {2 * normal, least, least, least},
      // Ties, and what the least item does to them.
      {1, step / 2},
      {1 + step, step / 2},
      {1, step / 2, least},
      {1 + step, step / 2, -least},
      {1, step / 4, step / 4},
      {1, -step / 4},
      {1, -step / 4, -least},
      {2 - step, step / 2},
      // The greatest values.
      {most},
      {most, most},
      {most, most, -most},
      {most, last_step / 2},
      {most, last_step / 2, -least},
      {most, last_step / 4, last_step / 4},
      std::vector<T>(kShortSum, most),
      // What is not finite.
      {infinity},
      {infinity, infinity, 1},
      {infinity, -most, -most},
      {infinity, -infinity},
      {infinity, infinity, -infinity},
      {nan},
      {1, nan, -1},
      {nan, nan},
      {nan, infinity},
  };
  Lists<T> lists = positive;
  for (const auto& list : positive) lists.push_back(negated(list));
  return lists;
}

template <class T>
Lists<T> sums_at_every_exponent() {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run
  Lists<T> lists;
  for (int exponent = kLeastExponent<T> + 1; exponent <= Limits<T>::max_exponent; ++exponent) {
    const T item = random_below<T>(random, exponent);
    const T half_step = (std::nextafter(item, T{0}) - item) / 2;
    const T other = random_of_any_size<T>(random);
    const T far_below = random_below<T>(random, exponent - Limits<T>::digits - static_cast<int>(random() % 200));
    lists.push_back({other, item, half_step, -other});
    lists.push_back({far_below, half_step, item});
    lists.push_back({item, random_below<T>(random, exponent - 9), -std::nextafter(item, T{0}), far_below});
  }
  return lists;
}

template <class T>
Lists<T> long_sums() {
  std::mt19937_64 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run
  Lists<T> lists;
  for (const std::size_t count : Sizes{15, 255, 2499}) {
    auto wild = tabulate(count, [&](std::size_t) { return random_of_any_size<T>(random); });
    const auto opposites = negated(wild);
    lists.push_back(wild);
    wild.insert(wild.end(), opposites.begin(), opposites.end());
    lists.push_back(wild);
    wild.insert(wild.end(), {random_below<T>(random, -20), Limits<T>::denorm_min()});
    lists.push_back(shuffled(wild));
    lists.push_back(random_items<T>(2 * count));
  }
  return lists;
}

template <class T>
Lists<T> carrying_sums(std::size_t copies) {
  Lists<T> lists;
  for (int exponent = 0; exponent < 32; ++exponent) {
    lists.emplace_back(copies, std::ldexp(1 - Limits<T>::epsilon() / 2, exponent));
    lists.push_back(negated(lists.back()));
  }
  std::vector<T> greatest(copies + 1, Limits<T>::max());
  greatest.resize(2 * copies + 1, Limits<T>::lowest());
  lists.push_back(greatest);
  return lists;
}

template Lists<float> edge_sums();
template Lists<double> edge_sums();
template Lists<float> sums_at_every_exponent();
template Lists<double> sums_at_every_exponent();
template Lists<float> long_sums();
template Lists<double> long_sums();
template Lists<float> carrying_sums(std::size_t);
template Lists<double> carrying_sums(std::size_t);

}  // namespace conformance
