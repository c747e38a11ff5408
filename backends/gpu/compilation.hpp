// A compiler in the style of NVRTC, which hipRTC also follows. `Rtc` names the vendor's types and calls: see
// cuda/compiler.cpp.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include "gpu/device.hpp"

namespace upsweep::gpu {

/// One source text on its way to a binary.
template <class Rtc>
class Compilation {
 public:
  template <class Status>
  static void check(Status status) {
    if (status == Rtc::kOutOfMemory) throw vendor_error("compiling a kernel", Rtc::kExplain(status), true);
    if (status != Rtc::kSuccess) throw compile_error(Rtc::kName, Rtc::kExplain(status));
  }

  /// Names the compiler, its version and the options.
  static std::string identity(const std::vector<std::string>& options) {
    int major = 0;
    int minor = 0;
    check(Rtc::kVersion(&major, &minor));
    std::string text = fmt::format("{} {}.{}", Rtc::kName, major, minor);
    for (const std::string& option : options) text += " " + option;
    return text;
  }

  explicit Compilation(const std::string& source) {
    check(Rtc::kCreate(&program_, source.c_str(), "upsweep", 0, nullptr, nullptr));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { std::ignore = Rtc::kDestroy(&program_); }

  /// Throws `compile_failed` with the compiler's messages.
  void run(const std::vector<std::string>& options) {
    std::vector<const char*> pointers(options.size());
    std::ranges::transform(options, pointers.begin(), &std::string::c_str);
    const auto status = Rtc::kCompile(program_, static_cast<int>(pointers.size()), pointers.data());
    if (status == Rtc::kSuccess || status == Rtc::kOutOfMemory) return check(status);
    throw compile_error(Rtc::kName, fmt::format("{}\n{}", Rtc::kExplain(status), fetch(Rtc::kLogSize, Rtc::kLog)));
  }

  /// One of the outputs, through the vendor's pair of calls for it.
  template <class GetSize, class Get>
  [[nodiscard]] std::string fetch(GetSize get_size, Get get) const {
    std::size_t size = 0;
    check(get_size(program_, &size));
    std::string text(size, '\0');
    check(get(program_, text.data()));
    return text;
  }

 private:
  typename Rtc::Program program_{};
};

}  // namespace upsweep::gpu
