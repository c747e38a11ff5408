// What the jobs share: made-up data, a comparison, and the line and exit status that each ends with.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

namespace job {

/// The next of a fixed series of numbers from 0 up to `limit`.
template <class T>
T random(T limit) {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<T>(static_cast<double>(state >> 40U) * 0x1p-24 * static_cast<double>(limit));
}

template <class T>
std::vector<T> random(std::size_t count, T limit) {
  std::vector<T> items(count);
  for (T& item : items) item = random(limit);
  return items;
}

/// Whether each item is within `tolerance` of the host's, as a fraction of the host's. A NaN never is.
template <class T>
bool near(const std::vector<T>& items, const std::vector<double>& expected, double tolerance) {
  bool right = items.size() == expected.size();
  for (std::size_t i = 0; right && i < items.size(); ++i) {
    right = std::abs(static_cast<double>(items[i]) - expected[i]) <= tolerance * std::abs(expected[i]);
  }
  return right;
}

inline int report(const char* name, const up::Queue& q, bool right) {
  std::printf("%s on %s: %s\n", name, q.device().id().c_str(), right ? "right" : "WRONG");
  return right ? 0 : 1;
}

/// An absent device has a status of its own, so that a test can tell it from a failure.
inline int report(const up::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return error.code() == up::Errc::no_device ? 77 : 1;
}

}  // namespace job
