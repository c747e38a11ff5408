#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <upsweep/error.hpp>

namespace upsweep::cpu {

/// Throws `compile_failed` with what could not be done, and the system's reason.
[[noreturn]] inline void fail_to(std::string_view what, int code = errno) {
  throw Error(Errc::compile_failed, fmt::format("cannot {}: {}", what, std::generic_category().message(code)));
}

/// Owns an open file.
class Descriptor {
 public:
  /// Takes the result of the call that was to do `what`, and throws if it failed.
  Descriptor(int number, std::string_view what) : number_(number) {
    if (number < 0) fail_to(what);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int number() const { return number_; }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(number_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) fail_to("write a file for a kernel");
      if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  }

 private:
  int number_;
};

}  // namespace upsweep::cpu
