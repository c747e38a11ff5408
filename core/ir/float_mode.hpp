#pragma once

#include <cfenv>

namespace upsweep::ir {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing, whatever mode the caller chose.
class StandardFloatMode {
 public:
  StandardFloatMode() {
    fegetmode(&callers_);
    if (!is_standard()) fesetmode(FE_DFL_MODE);  // NOLINT(performance-no-int-to-ptr)
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;
  ~StandardFloatMode() {
    if (!is_standard()) fesetmode(&callers_);
  }

 private:
  /// Setting the mode is slow, and seldom needed.
  [[nodiscard]] bool is_standard() const {
#ifdef __x86_64__
    constexpr unsigned kFlags = 0x3F;
    return callers_.__control_word == 0x37F && (callers_.__mxcsr & ~kFlags) == 0x1F80;
#elif defined(__aarch64__)
    return callers_ == 0;  // FPCR
#else
    return false;
#endif
  }

  femode_t callers_{};
};

}  // namespace upsweep::ir
