// Bringing a whole job's arrays to the host, and summing them up in one number.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <span>
#include <upsweep/upsweep.hpp>

#include "arrays.hpp"

namespace job {

auto downloaded(const upsweep::Queue& q, const auto& data) {
  return copied<std::vector>(data, [&](const auto& buffer) { return q.download(buffer); });
}

U64 digest_of(const auto& data) {
  U64 digest = 0;
  const auto add = [&](const auto& array) {
    digest = XXH3_64bits_withSeed(array.data(), std::span(array).size_bytes(), digest);
  };
  std::apply([&](const auto&... arrays) { (add(arrays), ...); }, data.arrays());
  return digest;
}

}  // namespace job
