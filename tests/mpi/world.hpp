// What the tests share. They never leave a test early, as the other ranks would then wait for ever.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <upsweep/mpi.hpp>

#include "refusal.hpp"

using U32 = std::uint32_t;

/// Neither commutes nor associates, so that any other order of evaluation shows.
inline constexpr auto kMix = [](auto a, auto b) { return (a ^ (a >> 15)) * 0x2C1B3C6DU + b; };

class World : public testing::Test {
 protected:
  World();

  std::size_t rank = 0;
  std::size_t ranks = 0;
  up::Queue q;
};
