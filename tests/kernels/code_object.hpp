#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace upsweep::test {

/// The number under `key`, such as ".wavefront_size", for each kernel in the notes of an AMD code object.
std::vector<std::size_t> noted_numbers(std::string_view code_object, std::string_view key);

/// Whether the build found llvm-objdump.
bool can_disassemble();
std::string disassemble(std::string_view code_object);

}  // namespace upsweep::test
