// Ways to cut an array into consecutive stretches.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <random>
#include <vector>

namespace conformance {

struct Stretch {
  std::size_t first;
  std::size_t count;
};

/// `pieces` stretches that cover `size` items. Some cuts are anywhere, some on a power of two's multiples or next to
/// them, and some leave a stretch empty.
inline std::vector<Stretch> random_stretches(std::size_t size, std::size_t pieces, std::size_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::size_t> cuts = {0, size};
  while (cuts.size() <= pieces) {
    const std::size_t anywhere = random() % (size + 1);
    const std::size_t height = random() % 12;
    const std::size_t kind = random() % 4;
    const std::size_t aligned = std::min((anywhere >> height << height) + kind % 2, size);
    cuts.push_back(std::array{aligned, aligned, anywhere, cuts[anywhere % cuts.size()]}[kind]);
  }
  std::ranges::sort(cuts);
  std::vector<Stretch> stretches(pieces);
  for (std::size_t p = 0; p < pieces; ++p) stretches[p] = {cuts[p], cuts[p + 1] - cuts[p]};
  return stretches;
}

}  // namespace conformance
