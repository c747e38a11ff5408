#include "exact.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <string>

namespace conformance {
namespace {

/// A multiple of 16 bytes in every type.
constexpr std::size_t kGuardItems = 128;
/// It is also a `bool`.
constexpr U8 kSentinel = 1;

/// As one little-endian number.
std::string in_hex(const U8* item, std::size_t bytes) {
  std::string text = "0x";
  for (std::size_t i = bytes; i-- > 0;) {
    std::array<char, 3> digits{};
    std::snprintf(digits.data(), digits.size(), "%02X", item[i]);
    text += digits.data();
  }
  return text;
}

}  // namespace

ExactBytes::ExactBytes(std::size_t item_bytes, std::size_t count, std::size_t shift)
    : item_bytes_(item_bytes), start_(kGuardItems + shift), count_(count) {}

std::size_t ExactBytes::whole_count() const { return start_ + count_ + kGuardItems; }

Bytes ExactBytes::gathered(const Bytes& items, const Sizes& sources) const {
  Bytes bytes(sources.size() * item_bytes_);
  for (std::size_t i = 0; i < sources.size(); ++i)
    std::memcpy(&bytes[i * item_bytes_], &items.at(sources[i] * item_bytes_), item_bytes_);
  return bytes;
}

Bytes ExactBytes::framed(const Bytes& items) const {
  Bytes bytes(whole_count() * item_bytes_, kSentinel);
  std::ranges::copy(items, &bytes[start_ * item_bytes_]);
  return bytes;
}

testing::AssertionResult ExactBytes::compare(const Bytes& got, const Bytes& items) const {
  if (items.size() != count_ * item_bytes_) return testing::AssertionFailure() << "the buffer is of another size";
  const Bytes want = framed(items);
  if (got == want) return testing::AssertionSuccess();
  const std::size_t place = static_cast<std::size_t>(std::ranges::mismatch(got, want).in1 - got.begin()) / item_bytes_;
  if (place < start_ || place >= start_ + count_)
    return testing::AssertionFailure() << "a sentinel " << (place < start_ ? "before" : "after") << " was overwritten";
  return testing::AssertionFailure() << "item " << place - start_ << " of " << count_ << " is "
                                     << in_hex(&got[place * item_bytes_], item_bytes_) << ", not "
                                     << in_hex(&want[place * item_bytes_], item_bytes_);
}

}  // namespace conformance
