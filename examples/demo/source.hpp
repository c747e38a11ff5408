// Where the text comes from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace demo {

/// Fills the room with the next bytes of a text, and returns how many. They are fewer only at its end.
using Source = std::function<std::size_t(std::span<std::uint8_t> room)>;

/// A file or a pipe, or standard input for "-". This and the Source throw `std::system_error`.
Source open_file(const std::string& path);

/// A million lines of random words, the same in every run.
Source sample_text();

}  // namespace demo
