#include "ordering_input.hpp"

#include <cmath>
#include <cstdint>
#include <vector>

#include "host.hpp"
#include "random.hpp"

namespace bench {
namespace {

using Words = std::span<std::uint32_t>;

std::uint64_t skewed_bits(std::size_t index) {
  const std::uint64_t bits = random_bits(2 * index) & random_bits(2 * index + 1);
  return bits & (bits >> 32U);
}

/// Random keys below `limit`, in order. The gaps between sorted uniform numbers are exponential, so this needs no sort.
/// Each block spans its share of the range.
void fill_sorted(Words keys, double limit, std::uint64_t seed) {
  const double step = (limit - 1) / static_cast<double>(keys.size());
  for_each_block(keys.size(), [=](std::size_t begin, std::size_t end) {
    std::vector<double> sums(end - begin + 1);
    double sum = 0;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = sum -= std::log(static_cast<float>((1 - uniform(seed + 2 * begin + i)) / 2));
    }
    for (std::size_t i = begin; i < end; ++i) {
      const double place = static_cast<double>(begin) + sums[i - begin] / sum * static_cast<double>(end - begin);
      keys[i] = static_cast<std::uint32_t>(place * step);
    }
  });
}

void generate_sorted(Keys keys, Words words) {
  const bool is_whole = keys == Keys::sorted || keys == Keys::dense;
  const Words first = is_whole ? words : words.first(words.size() / 2);
  const Words second = words.subspan(first.size());
  const bool is_dense = keys == Keys::dense || keys == Keys::dense_halves;
  const double limit = is_dense ? std::fmin(static_cast<double>(first.size()), 0x1p32) : 0x1p32;
  fill_sorted(first, limit, std::uint64_t{1} << 48U);
  if (keys == Keys::sorted_first_half) {
    fill_with(second, random_bits);
  } else if (!is_whole) {
    fill_sorted(second, limit, std::uint64_t{2} << 48U);
  }
}

}  // namespace

bool depends_on_count(Keys keys) { return keys >= Keys::sorted; }

void generate_keys(Keys keys, std::span<std::byte> array) {
  const Words words = items_of<std::uint32_t>(array);
  switch (keys) {
    case Keys::random:
      fill_with(words, random_bits);
      break;
    case Keys::skewed:
      fill_with(words, skewed_bits);
      break;
    case Keys::equal:
      fill_with(words, [](std::size_t) { return random_bits(0); });
      break;
    case Keys::floats:
      fill_with(items_of<float>(array), uniform);
      break;
    case Keys::wide:
      fill_with(items_of<std::uint64_t>(array), random_bits);
      break;
    case Keys::wide_small:
      fill_with(items_of<std::uint64_t>(array), [](std::size_t i) { return random_bits(i) % 1'000'000; });
      break;
    default:
      generate_sorted(keys, words);
  }
}

}  // namespace bench
