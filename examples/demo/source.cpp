#include "source.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>
#include <string_view>
#include <system_error>
#include <utility>

namespace demo {

Source open_file(const std::string& path) {
  std::FILE* const stream = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (stream == nullptr) throw std::system_error(errno, std::generic_category(), "cannot open '" + path + "'");
  const std::shared_ptr<std::FILE> file(stream, [](std::FILE* opened) { std::fclose(opened); });

  return [file, path](std::span<std::uint8_t> room) -> std::size_t {
    if (std::feof(file.get())) return 0;
    const std::size_t size = std::fread(room.data(), 1, room.size(), file.get());
    if (std::ferror(file.get())) throw std::system_error(errno, std::generic_category(), "cannot read '" + path + "'");
    return size;
  };
}

Source sample_text() {
  constexpr std::array<std::string_view, 8> kWords = {"map",  "reduce", "scan", "total",
                                                      "tile", "prefix", "lane", "upsweep"};
  std::mt19937 random;
  std::string text;
  for (int line = 0; line < 1'000'000; ++line) {
    text += kWords[random() % kWords.size()];
    while (random() % 8 != 0) text.append(" ").append(kWords[random() % kWords.size()]);
    text += '\n';
  }

  return [text = std::move(text), done = std::size_t{0}](std::span<std::uint8_t> room) mutable {
    const std::string_view piece = std::string_view(text).substr(done, room.size());
    std::memcpy(room.data(), piece.data(), piece.size());
    done += piece.size();
    return piece.size();
  };
}

}  // namespace demo
