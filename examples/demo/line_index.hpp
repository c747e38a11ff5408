// Finds the lines of a text with reduce and copy_if.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <tuple>
#include <upsweep/upsweep.hpp>

#include "encoding.hpp"

namespace demo {

namespace up = upsweep;

/// What is known of a text so far. Lengths are in code units, and leave out a line's LF, CR or CRLF.
struct Lines {
  Encoding encoding;
  std::int64_t count = 0;
  std::int64_t longest = 0;
  std::int64_t unfinished = 0;  ///< The length since the last ending.
  std::uint8_t last_unit = 0;

  Lines() = default;
  /// The mark is no part of the first line, which so starts below 0.
  explicit Lines(const Encoding& marked)
      : encoding(marked), unfinished(-static_cast<std::int64_t>(marked.mark.size() / marked.width)) {}

  /// A last line needs no ending.
  void end_text() {
    if (unfinished > 0) ++count;
    longest = std::max(longest, unfinished);
  }

  [[nodiscard]] std::int64_t longest_bytes() const { return longest * static_cast<std::int64_t>(encoding.width); }
};

/// Takes a text a piece at a time, so that it may be of any size, or come from a pipe.
class LineIndex {
 public:
  explicit LineIndex(const up::Queue& queue) : q_(queue) {}

  /// What is known after one more piece, of at least 1 byte.
  Lines add(const up::Buffer<std::uint8_t>& piece, Lines lines) {
    const up::Buffer<std::uint8_t> text = lines.encoding.width == 1 ? piece : narrowed(piece, lines.encoding);
    const auto breaks = [](auto unit) { return unit == '\n' || unit == '\r'; };
    const std::size_t count = up::reduce(q_, up::transform(text, breaks)).get();

    // The index has the position of each break, and which it is. First comes the one before the piece.
    const up::Buffer<std::int64_t> ends = reserve(ends_, count + 1);
    const up::Buffer<std::uint8_t> units = reserve(units_, count + 1);
    const auto these = [&](const auto& index) { return index.slice(1, count); };
    const auto previous = [&](const auto& index) { return index.slice(0, count); };
    up::fill(q_, up::zip(ends.slice(0, 1), units.slice(0, 1)), std::tuple(-1 - lines.unfinished, lines.last_unit));
    up::copy_if(q_, up::zip(up::iota<std::int64_t>(text.size()), text), up::zip(these(ends), these(units)),
                [&](auto /*position*/, auto unit) { return breaks(unit); });

    // A CRLF is two breaks with nothing between them, and ends one line.
    const auto lengths = these(ends) - previous(ends) - 1;
    const auto is_of_crlf = lengths == 0 && previous(units) == '\r' && these(units) == '\n';
    lines.count += static_cast<std::int64_t>(count - up::reduce(q_, is_of_crlf).get());
    lines.longest = up::reduce(q_, lengths, up::max, lines.longest).get();
    lines.unfinished = static_cast<std::int64_t>(text.size()) - 1 - last_of(ends);
    lines.last_unit = last_of(text);
    return lines;
  }

 private:
  /// A byte for each wide code unit, which is an LF or a CR only if the unit is.
  up::Buffer<std::uint8_t> narrowed(const up::Buffer<std::uint8_t>& piece, const Encoding& encoding) {
    if (piece.size() % encoding.width != 0) {
      throw std::runtime_error("the text is marked as " + std::string(encoding.name) + ", but ends within a code unit");
    }
    const up::Buffer<std::uint8_t> text = reserve(narrowed_, piece.size() / encoding.width);
    up::map(q_, up::iota<std::size_t>(text.size()), text, [&](auto unit) {
      const auto byte = [&](std::size_t k) { return piece[unit * encoding.width + k]; };
      up::Value<std::uint8_t> low = byte(encoding.low_byte);
      for (std::size_t k = 0; k < encoding.width; ++k) {
        if (k != encoding.low_byte) low = up::select(byte(k) == 0, low, std::uint8_t{0});
      }
      return low;
    });
    return text;
  }

  /// The first `count` items of a buffer, which grows if it must.
  template <class T>
  up::Buffer<T> reserve(up::Buffer<T>& buffer, std::size_t count) const {
    if (buffer.size() < count) buffer = q_.allocate<T>(count + count / 8);
    return buffer.slice(0, count);
  }

  template <class T>
  T last_of(const up::Buffer<T>& buffer) const {
    return q_.download(buffer.slice(buffer.size() - 1, 1)).front();
  }

  up::Queue q_;
  up::Buffer<std::uint8_t> narrowed_;
  up::Buffer<std::int64_t> ends_;
  up::Buffer<std::uint8_t> units_;
};

}  // namespace demo
