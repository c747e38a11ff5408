// Finds the lines of a text with map, scan and reduce.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <upsweep/upsweep.hpp>

namespace demo {

namespace up = upsweep;

/// What is known of a text so far. Lengths are in bytes, and leave out a line's LF or CRLF.
struct Lines {
  std::int64_t count = 0;       ///< Of newlines, as in `wc -l`.
  std::int64_t longest = 0;     ///< Also among an unfinished line, once the text has ended.
  std::int64_t unfinished = 0;  ///< The bytes since the last newline.
  std::uint8_t last_byte = 0;

  void end_text() { longest = std::max(longest, unfinished); }
};

/// Takes a text a piece at a time, so that it may be of any size, or come from a pipe.
class LineIndex {
 public:
  explicit LineIndex(const up::Queue& queue) : q_(queue) {}

  /// What is known after one more piece, of at least 1 byte and under 2 GiB.
  Lines add(const up::Buffer<std::uint8_t>& text, Lines lines) {
    const auto is_newline = up::cast<std::int32_t>(text == '\n');
    const auto count = static_cast<std::size_t>(up::reduce(q_, is_newline).get());
    const auto size = static_cast<std::int64_t>(text.size());

    if (count == 0) {
      lines.unfinished += size;
    } else {
      // The number of newlines before a newline is its line's number, and so its place in the index.
      const up::Buffer<std::int32_t> ends = reserve(ends_, count);
      up::exclusive_scan(q_, is_newline, up::sink([&](auto position, auto line) {
                           up::store(ends, line, position, text[position] == '\n');
                         }));

      // The first line may have begun in an earlier piece, which may even hold its CR.
      const up::Buffer<std::int64_t> lengths = reserve(lengths_, count);
      up::map(q_, up::zip(up::iota<std::int32_t>(count), ends), lengths, [&](auto line, auto end) {
        const auto start = up::select(line == 0, -lines.unfinished, ends.at_or(line - 1, 0) + 1);
        const auto has_cr = text.at_or(end - 1, lines.last_byte) == '\r';
        return end - start - has_cr;
      });

      lines.count += static_cast<std::int64_t>(count);
      lines.longest = up::reduce(q_, lengths, up::max, lines.longest).get();
      lines.unfinished = size - 1 - last_of(ends);
    }
    lines.last_byte = last_of(text);
    return lines;
  }

 private:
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
  up::Buffer<std::int32_t> ends_;  // where each of the piece's lines has its newline
  up::Buffer<std::int64_t> lengths_;
};

}  // namespace demo
