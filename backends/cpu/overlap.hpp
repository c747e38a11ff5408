#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace upsweep::cpu {

inline bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::less()(a.data(), b.data() + b.size()) && std::less()(b.data(), a.data() + a.size());
}

}  // namespace upsweep::cpu
