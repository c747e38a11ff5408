// A compiler in the style of NVRTC, which hipRTC also follows. `Rtc` is a table of the vendor's types and entry points:
// see cuda/nvrtc.hpp.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include "gpu/device.hpp"

namespace upsweep::gpu {

template <class Rtc, class Status>
void check_compiler(const Rtc& rtc, Status status) {
  if (status == Rtc::kOutOfMemory) throw vendor_error("compiling a kernel", rtc.explain(status), true);
  if (status != Rtc::kSuccess) throw compile_error(Rtc::kName, rtc.explain(status));
}

/// Names the compiler, its version and the options.
template <class Rtc>
std::string identity_of(const Rtc& rtc, const std::vector<std::string>& options) {
  int major = 0;
  int minor = 0;
  check_compiler(rtc, rtc.version(&major, &minor));
  std::string text = fmt::format("{} {}.{}", Rtc::kName, major, minor);
  for (const std::string& option : options) text += " " + option;
  return text;
}

/// One source text on its way to a binary.
template <class Rtc>
class Compilation {
 public:
  Compilation(const Rtc& rtc, const std::string& source) : rtc_(rtc) {
    check_compiler(rtc_, rtc_.create(&program_, source.c_str(), "upsweep", 0, nullptr, nullptr));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { std::ignore = rtc_.destroy(&program_); }

  /// Throws `compile_failed` with the compiler's messages.
  void run(const std::vector<std::string>& options) {
    std::vector<const char*> pointers(options.size());
    std::ranges::transform(options, pointers.begin(), &std::string::c_str);
    const auto status = rtc_.compile(program_, static_cast<int>(pointers.size()), pointers.data());
    if (status == Rtc::kSuccess || status == Rtc::kOutOfMemory) return check_compiler(rtc_, status);
    throw compile_error(Rtc::kName, fmt::format("{}\n{}", rtc_.explain(status), fetch(rtc_.log_size, rtc_.log)));
  }

  /// One of the outputs, through the vendor's pair of calls for it.
  template <class GetSize, class Get>
  [[nodiscard]] std::string fetch(GetSize get_size, Get get) const {
    std::size_t size = 0;
    check_compiler(rtc_, get_size(program_, &size));
    std::string text(size, '\0');
    check_compiler(rtc_, get(program_, text.data()));
    return text;
  }

 private:
  const Rtc& rtc_;
  typename Rtc::Program program_{};
};

}  // namespace upsweep::gpu
