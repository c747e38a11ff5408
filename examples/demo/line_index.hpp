// Finds the lines of a text with map, scan and reduce.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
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

  /// What is known after one more piece, of at least 1 byte and under 2 GiB.
  Lines add(const up::Buffer<std::uint8_t>& piece, Lines lines) {
    const up::Buffer<std::uint8_t> text = lines.encoding.width == 1 ? piece : narrowed(piece, lines.encoding);
    const auto breaks = [](auto unit) { return unit == '\n' || unit == '\r'; };
    const auto is_break = up::cast<std::int32_t>(up::transform(text, breaks));
    const auto count = static_cast<std::size_t>(up::reduce(q_, is_break).get());
    const auto size = static_cast<std::int64_t>(text.size());

    if (count == 0) {
      lines.unfinished += size;
    } else {
      // The number of breaks before a break is its place in the index.
      const up::Buffer<std::int32_t> ends = reserve(ends_, count);
      up::exclusive_scan(q_, is_break, up::sink([&](auto position, auto place) {
                           up::store(ends, place, position, breaks(text[position]));
                         }));

      // The first line may have begun in an earlier piece.
      const up::Buffer<std::int64_t> lengths = reserve(lengths_, count);
      up::map(q_, up::zip(up::iota<std::int32_t>(count), ends), lengths, [&](auto place, auto end) {
        return end - up::select(place == 0, -lines.unfinished, ends.at_or(place - 1, 0) + 1);
      });

      // A CRLF is two breaks with a length of 0 between them, and ends one line. Its CR may be in the piece before.
      const auto ends_line = up::transform(ends, [&](auto end) {
        return up::cast<std::int32_t>(text[end] == '\r' || text.at_or(end - 1, lines.last_unit) != '\r');
      });

      lines.count += up::reduce(q_, ends_line).get();
      lines.longest = up::reduce(q_, lengths, up::max, lines.longest).get();
      lines.unfinished = size - 1 - last_of(ends);
    }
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
  up::Buffer<std::int32_t> ends_;  // where the piece has each LF or CR
  up::Buffer<std::int64_t> lengths_;
};

}  // namespace demo
