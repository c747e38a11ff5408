// What the tests share. They never leave a test early, as the other ranks would then wait for ever.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <upsweep/mpi.hpp>
#include <upsweep/reference.hpp>
#include <vector>

#include "refusal.hpp"
#include "support/cuts.hpp"
#include "support/items.hpp"

using conformance::random_items;
using conformance::same;
using conformance::Stretch;
using conformance::tabulate;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

namespace reference = up::reference;

/// Neither commutes nor associates, so that any other order of evaluation shows.
inline constexpr auto kMix = [](auto a, auto b) { return (a ^ (a >> 15)) * 0x2C1B3C6DU + b; };

template <class T>
std::vector<T> part(const std::vector<T>& all, Stretch stretch) {
  const std::span items = std::span(all).subspan(stretch.first, stretch.count);
  return {items.begin(), items.end()};
}

class World : public testing::Test {
 protected:
  World();

  /// This rank's. Seed 0 shares the items evenly, and others leave some ranks few or none.
  [[nodiscard]] Stretch stretch(std::size_t size, std::size_t seed) const {
    if (seed != 0) return conformance::random_stretches(size, ranks, seed)[rank];
    return {size * rank / ranks, size * (rank + 1) / ranks - size * rank / ranks};
  }

  std::size_t rank = 0;
  std::size_t ranks = 0;
  up::Queue q;
};
