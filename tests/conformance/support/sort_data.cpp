#include "sort_data.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <span>

namespace conformance {
namespace {

/// The sign and exponent of each kind of float, at zero, at infinity and just below that, for the top 16 bits.
constexpr std::array<U16, 9> kTops = {0, 0x7FFF, 0x7C00, 0x7BFF, 0x7F80, 0x7F7F, 0x7FF0, 0x7FEF, 0x3F80};
constexpr std::array<U8, 5> kEdgeBytes = {0, 1, 0x7F, 0x80, 0xFF};
constexpr std::array kNames = {"noise",       "edges", "skewed", "few",    "near_copies", "equal",
                               "all_but_one", "ones",  "zeros",  "rising", "falling"};

U64 edge(U64 random, std::size_t bits) {
  const U64 top = U64{kTops[random % kTops.size()]} << 48 | (random >> 8 & 1) << 63;
  const U64 below = (random >> 9 & 1) != 0 ? UINT64_MAX >> 16 : 0;
  return ((top | below) >> (64 - bits)) ^ (random >> 10 & random >> 12 & 3);
}

U64 mixed(U64 x) { return (x ^ (x >> 31)) * 0x9E37'79B9'7F4A'7C15; }

/// The next part, of at most 64 bits, of item i.
U64 word(std::mt19937_64& random, Spread spread, std::size_t bits, std::size_t i, std::size_t count) {
  constexpr U64 kCommon = 0x4B1D'93C5'2E67'A839;
  const auto ramp = [&](std::size_t step) { return UINT64_MAX / count * step >> (64 - bits); };
  switch (spread) {
    case Spread::noise:
      return random();
    case Spread::edges:
      return edge(random(), bits);
    case Spread::skewed: {
      const U64 x = random();
      return x & mixed(x) & mixed(mixed(x)) & random();
    }
    case Spread::few:
      return mixed(mixed(random() % 7 + 1));
    case Spread::near_copies:
    case Spread::equal:
      return kCommon;
    case Spread::all_but_one:
      return i == count / 2 ? random() : kCommon;
    case Spread::ones:
      return UINT64_MAX;
    case Spread::zeros:
      return 0;
    case Spread::rising:
      return ramp(i);
    case Spread::falling:
      return ramp(count - 1 - i);
  }
  return 0;
}

}  // namespace

Spreads all_spreads() {
  return tabulate(kNames.size(), [](std::size_t i) { return static_cast<Spread>(i); });
}

Bytes key_bytes(std::size_t count, std::size_t item_bytes, Spread spread, U64 seed) {
  std::mt19937_64 random(count + seed);
  Bytes bytes(count * item_bytes);
  for (std::size_t i = 0; i < count; ++i) {
    const auto item = std::span(bytes).subspan(i * item_bytes, item_bytes);
    for (std::size_t first = 0; first < item_bytes; first += 8) {
      const std::size_t size = std::min<std::size_t>(item_bytes - first, 8);
      const U64 part = word(random, spread, 8 * size, i, count);
      std::memcpy(&item[first], &part, size);
    }
    for (int changes = 0; spread == Spread::near_copies && changes < 2; ++changes) {
      const U64 x = random();
      if (x % 4 != 0) item[(x >> 32) % item_bytes] = kEdgeBytes[(x >> 8) % kEdgeBytes.size()];
    }
  }
  return bytes;
}

Sizes tile_edges() {
  Sizes sizes;
  for (std::size_t power = 1; power <= 1 << 17; power *= 2) sizes.insert(sizes.end(), {power - 1, power, power + 1});
  for (const std::size_t threads : Sizes{256, 512, 1024}) {
    for (std::size_t items = 3; items <= (threads == 256 ? 23U : 17U); items += 2)
      sizes.insert(sizes.end(), {threads * items, threads * items + 1});
    sizes.insert(sizes.end(), {2 * threads * 17 - 1, 2 * threads * 23 + 1, 3 * threads * 17});
  }
  std::ranges::sort(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  return sizes;
}

Sizes some_tile_edges(U64 seed) {
  Sizes all = tile_edges();
  std::erase_if(all, [](std::size_t size) { return size < 3 || size >= 1 << 16; });
  // One from each sixth, so that no seed misses the short or the long.
  const auto bits = random_items<U64>(6, seed);
  Sizes sizes = {0, 1, 2};
  for (std::size_t i = 0; i < bits.size(); ++i)
    sizes.push_back(all[(i * all.size() + bits[i] % all.size()) / bits.size()]);
  sizes.push_back(3 * 32'768 + 1);
  return sizes;
}

std::size_t radix_size(std::size_t key_bytes) { return (std::size_t{1} << (14 + key_bytes / 2)) + 4465; }

Sizes class_sizes(const up::Queue& q, std::size_t key_bytes) {
  return tries_everything(q) ? Sizes{201, 9001, radix_size(key_bytes)} : Sizes{radix_size(key_bytes)};
}

testing::AssertionResult for_all(const Sizes& sizes, const Spreads& spreads,
                                 const std::function<testing::AssertionResult(std::size_t, Spread)>& check) {
  for (const std::size_t size : sizes) {
    for (const Spread spread : spreads) {
      if (auto result = check(size, spread); !result)
        return result << ", with " << size << " keys of Spread::" << kNames[static_cast<std::size_t>(spread)];
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult for_all(const std::vector<Segments>& shapes, const Spreads& spreads,
                                 const std::function<testing::AssertionResult(const Segments&, Spread)>& check) {
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    auto result = for_all({shapes[i].size()}, {spreads[i % spreads.size()]},
                          [&](std::size_t /*size*/, Spread spread) { return check(shapes[i], spread); });
    if (!result) return result << shapes[i].describe();
  }
  return testing::AssertionSuccess();
}

}  // namespace conformance
