// What must hold for any text at all. The fuzzer and the seeded test both ask.
#pragma once

#include <string>
#include <string_view>

namespace bindings {

struct Verdict {
  bool was_accepted = false;  ///< As the expression, the op or the init.
  std::string violation;      ///< Empty if there is none.
};

/// Runs the text on the CPU in each role, with the buffers x, k, u and h and the scalars a and n. Each time it must
/// either work or be refused, with a mistake placed inside the text and the output untouched; and in capitals with
/// a line end added, it must do the same.
Verdict try_text(std::string_view text);

}  // namespace bindings
