// Settings as people type them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace upsweep::detail {

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

/// ASCII only, so that the locale plays no part.
inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

/// The trimmed pieces between separators, empty ones too.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

/// The number that is the whole of `text`, in decimal.
inline std::optional<std::size_t> parse_count(std::string_view text) {
  std::size_t count = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), count);
  if (parsed.ec != std::errc() || parsed.ptr != text.end()) return std::nullopt;
  return count;
}

/// The variable's value without surrounding spaces. Empty if it is not set.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return trimmed(value == nullptr ? "" : value);
}

inline bool is_switched_on(const char* name) {
  const std::string value = lower_case(environment(name));
  return !value.empty() && value != "0" && value != "off" && value != "false" && value != "no";
}

}  // namespace upsweep::detail
