#pragma once

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>
#include <string>
#include <string_view>

namespace upsweep::detail {

/// Whether only this user can change the file or folder.
inline bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Owns an open file. What fails leaves the reason in `errno`.
class Descriptor {
 public:
  /// Takes what the opening call returned, even if that failed.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// Writes the whole of a new file.
  [[nodiscard]] bool write(std::string_view bytes) const {
    // To write past this limit would raise a signal that ends the process.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
      errno = EFBIG;
      return false;
    }
    while (!bytes.empty()) {
      const ssize_t written = ::write(number_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
  }

  /// Reads to the end.
  [[nodiscard]] std::optional<std::string> read() const {
    std::string contents;
    std::array<char, 16 << 10> part{};
    for (ssize_t size = 0; (size = ::read(number_, part.data(), part.size())) != 0;) {
      if (size < 0 && errno != EINTR) return std::nullopt;
      if (size > 0) contents.append(part.data(), static_cast<std::size_t>(size));
    }
    return contents;
  }

 private:
  int number_;
};

}  // namespace upsweep::detail
