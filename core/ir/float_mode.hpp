#pragma once

#include <cfenv>

namespace upsweep::ir {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing, whatever mode the caller chose.
class StandardFloatMode {
 public:
  StandardFloatMode() {
    fegetmode(&callers_);
    fesetmode(FE_DFL_MODE);  // NOLINT(performance-no-int-to-ptr)
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;
  ~StandardFloatMode() { fesetmode(&callers_); }

 private:
  femode_t callers_{};
};

}  // namespace upsweep::ir
