// upsweep-demo: indexes the lines of a text on every device, and shows that a float scan has the same bits on all.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cctype>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <upsweep/upsweep.hpp>
#include <utility>
#include <vector>

#include "encoding.hpp"
#include "line_index.hpp"
#include "scan_digest.hpp"
#include "source.hpp"

namespace demo {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{32} << 20;

/// One device's work on the text.
struct Reader {
  up::Queue q;
  ScanDigest digest{q};
  LineIndex index{q};
  up::Buffer<std::uint8_t> text;
  Lines lines;
  std::chrono::duration<double> indexing{0};

  explicit Reader(const up::Device& device) : q(device) {}

  void add(std::span<const std::uint8_t> piece, std::vector<float>& room) {
    const bool is_first = text.empty();
    if (text.size() != piece.size()) text = q.allocate<std::uint8_t>(piece.size());
    q.write(text, piece);
    if (is_first) {
      lines = Lines(encoding_of(piece));
      index.add(text, lines);  // compiles the kernels, outside the timing
    }
    q.finish();

    const auto start = std::chrono::steady_clock::now();
    lines = index.add(text, lines);
    indexing += std::chrono::steady_clock::now() - start;

    digest.add(text, room);
  }
};

/// The device that UPSWEEP_BACKEND names, or all of them if it names none.
std::vector<Reader> start_readers() {
  const char* const variable = std::getenv("UPSWEEP_BACKEND");
  std::string request;
  for (const char byte : std::string_view(variable ? variable : "")) {
    const auto letter = static_cast<unsigned char>(byte);
    if (!std::isspace(letter)) request += static_cast<char>(std::tolower(letter));
  }
  std::vector<Reader> readers;
  if (request.empty() || request == "auto") {
    for (const up::DeviceInfo& device : up::devices()) readers.emplace_back(up::Device(device.id));
  } else {
    readers.emplace_back(up::Device());
  }
  return readers;
}

void print_table(const std::vector<Reader>& readers, std::size_t bytes) {
  constexpr auto kRow = "{:<9} {:>12} {:>16} {:>8}  {:<17}  {}\n";
  fmt::print(kRow, "device", "lines", "longest (bytes)", "GB/s", "float scan digest", "name");
  for (const Reader& reader : readers) {
    const up::DeviceInfo device = reader.q.device().info();
    const std::string speed =
        bytes == 0 ? "-" : fmt::format("{:.2f}", static_cast<double>(bytes) / reader.indexing.count() / 1e9);
    fmt::print(kRow, device.id, reader.lines.count, reader.lines.longest_bytes(), speed,
               fmt::format("{:016x}", reader.digest.value()), device.name + (device.exact ? "" : " (not exact)"));
  }
  fmt::print("\nA length leaves out the LF, CR or CRLF, and a byte-order mark.\n");
  fmt::print("GB/s is for indexing text that is already on the device.\n");
}

/// Returns whether the devices agree as far as they promise to.
bool print_verdict(const std::vector<Reader>& readers) {
  std::set<std::pair<std::int64_t, std::int64_t>> lines;
  std::set<std::uint64_t> digests;
  std::set<std::uint64_t> exact_digests;
  for (const Reader& reader : readers) {
    lines.emplace(reader.lines.count, reader.lines.longest);
    digests.insert(reader.digest.value());
    if (reader.q.device().info().exact) exact_digests.insert(reader.digest.value());
  }

  if (lines.size() > 1) fmt::print("The devices DISAGREE about the lines.\n");
  if (exact_digests.size() > 1) {
    fmt::print("The digests of exact devices DIFFER.\n");
  } else if (digests.size() > 1) {
    fmt::print("The digests agree, except on devices that are not exact.\n");
  } else if (readers.size() > 1) {
    fmt::print("All {} digests agree.\n", readers.size());
  } else {
    fmt::print("One device ran. Every exact device, on any machine, must give this digest.\n");
  }
  return lines.size() == 1 && exact_digests.size() <= 1;
}

bool run(const std::string& title, const Source& source) {
  std::vector<Reader> readers = start_readers();
  std::vector<std::uint8_t> piece(kPieceBytes);
  std::vector<float> room;
  std::size_t bytes = 0;
  while (const std::size_t size = source(piece)) {
    for (Reader& reader : readers) reader.add(std::span(piece).first(size), room);
    bytes += size;
  }
  for (Reader& reader : readers) reader.lines.end_text();

  fmt::print("{}: {} bytes\n\n", title, bytes);
  print_table(readers, bytes);
  return print_verdict(readers);
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) try {
  CLI::App app("Indexes the lines of a text on every device, or on the one that UPSWEEP_BACKEND names.",
               "upsweep-demo");
  std::string path;
  const CLI::Option* file = app.add_option("FILE", path, "A file, or - for standard input. Default: a sample text");
  CLI11_PARSE(app, argc, argv);

  const bool agree = *file ? demo::run(path, demo::open_file(path)) : demo::run("Sample text", demo::sample_text());
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-demo: %s\n", error.what());
  return 1;
}
