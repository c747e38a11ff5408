// libFuzzer's entry point.

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "any_text.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const bindings::Verdict verdict = bindings::try_text({reinterpret_cast<const char*>(data), size});
  if (!verdict.violation.empty()) throw std::logic_error(verdict.violation);
  return 0;
}
