// Shows whether devices agree on every bit of a float scan.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace demo {

namespace up = upsweep;

/// The digest of the running sum of `byte / 100 - 1` over a text. Nearly every addition rounds, so another order of
/// additions would give another digest.
class ScanDigest {
 public:
  explicit ScanDigest(const up::Queue& queue) : q_(queue) { XXH3_64bits_reset(&state_); }

  /// Takes the next piece of the text, of at least 1 byte. `sums` is room on the host, which digests can share.
  void add(const up::Buffer<std::uint8_t>& text, std::vector<float>& sums) {
    if (sums_.size() != text.size()) sums_ = q_.allocate<float>(text.size());
    up::inclusive_scan(q_, up::cast<float>(text) * 0.01F - 1, sums_, up::plus, total_);

    sums.resize(text.size());
    q_.read(sums_, sums);
    total_ = sums.back();
    XXH3_64bits_update(&state_, sums.data(), sums.size() * sizeof(float));
  }

  [[nodiscard]] std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
  up::Queue q_;
  up::Buffer<float> sums_;
  float total_ = 0;
};

}  // namespace demo
