#include "code_object.hpp"

#include <stdexcept>

#include "shell.hpp"

namespace upsweep::test {
namespace {

constexpr std::size_t kShortString = 0xA0;  // plus the length
constexpr std::size_t kLargestBareNumber = 0x7F;
constexpr std::size_t kNumberOf8Bits = 0xCC;  // the next tags are for 16, 32 and 64
constexpr std::size_t kNumberOf64Bits = 0xCF;

std::size_t read_number(std::string_view bytes) {
  const auto byte = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(bytes.at(at))}; };
  const std::size_t tag = byte(0);
  if (tag <= kLargestBareNumber) return tag;
  if (tag < kNumberOf8Bits || tag > kNumberOf64Bits) throw std::runtime_error("the note is not a number");
  std::size_t number = 0;
  for (std::size_t at = 1; at <= std::size_t{1} << (tag - kNumberOf8Bits); ++at) number = number << 8 | byte(at);
  return number;
}

}  // namespace

// The notes are in MessagePack, where a value follows its key. So one can be read without parsing the rest.
std::vector<std::size_t> noted_numbers(std::string_view code_object, std::string_view key) {
  const std::string packed = static_cast<char>(kShortString + key.size()) + std::string(key);
  std::vector<std::size_t> numbers;
  for (auto at = code_object.find(packed); at != std::string_view::npos; at = code_object.find(packed, at + 1)) {
    numbers.push_back(read_number(code_object.substr(at + packed.size())));
  }
  return numbers;
}

bool can_disassemble() { return !std::string_view(LLVM_OBJDUMP).ends_with("NOTFOUND"); }

// LLVM 15 and 16 know the instructions of gfx942 only as those of gfx940.
std::string disassemble(std::string_view code_object) {
  const std::string command = quoted_word(LLVM_OBJDUMP) + " --disassemble input >output";
  return run_on_text(code_object, "{ " + command + " || " + command + " --triple=amdgcn-amd-amdhsa --mcpu=gfx940; }");
}

}  // namespace upsweep::test
