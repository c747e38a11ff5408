// Files that several threads read or write at once, each at its own place.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

class File {
 public:
  File(std::string path, int flags)
      : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail("cannot open ");
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  void read(std::size_t offset, std::span<std::byte> bytes) const { move_all(pread, "cannot read ", offset, bytes); }
  void write(std::size_t offset, std::span<std::byte> bytes) const { move_all(pwrite, "cannot write ", offset, bytes); }

 private:
  template <class Move>
  void move_all(Move move, const char* failure, std::size_t offset, std::span<std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t moved = move(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (moved < 0) fail(failure);
      if (moved == 0) throw std::runtime_error(failure + path_ + ": it ends early");
      done += static_cast<std::size_t>(moved);
    }
  }

  [[noreturn]] void fail(const char* failure) const {
    const int code = errno;
    throw std::system_error(code, std::generic_category(), failure + path_);
  }

  std::string path_;
  int descriptor_;
};
