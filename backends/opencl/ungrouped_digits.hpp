#pragma once

#include <locale>
#include <mutex>
#include <optional>
#include <sstream>

namespace upsweep::opencl {

/// PoCL prints numbers of up to three digits into its compiler's options, and rusticl into mangled names, through the
/// global C++ locale. If that would put separators in them, no kernel could compile, so this stands in a locale that
/// does not for as long as it lives. The usual locales, which group by thousands, are left alone.
class UngroupedDigits {
 public:
  UngroupedDigits() {
    if ((std::ostringstream() << 120).str() == "120") return;
    replaced_ = std::locale::global(std::locale(std::locale(), new std::numpunct<char>));
  }
  UngroupedDigits(const UngroupedDigits&) = delete;
  UngroupedDigits& operator=(const UngroupedDigits&) = delete;
  ~UngroupedDigits() {
    if (replaced_) std::locale::global(*replaced_);
  }

 private:
  static inline std::mutex mutex;

  std::scoped_lock<std::mutex> lock_{mutex};
  std::optional<std::locale> replaced_;
};

}  // namespace upsweep::opencl
