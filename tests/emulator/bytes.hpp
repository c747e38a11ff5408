#pragma once

#include <cstddef>
#include <cstring>
#include <new>

namespace upsweep::test {

/// Device memory. It has exactly the size asked for, so that the sanitizer sees an access just past it, and it starts
/// as rubbish.
class Bytes {
 public:
  explicit Bytes(std::size_t size) : data_(::operator new(size, kAlignment)) { std::memset(data_, 0xA5, size); }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() { ::operator delete(data_, kAlignment); }

  [[nodiscard]] void* data() const { return data_; }

 private:
  static constexpr std::align_val_t kAlignment{16};
  void* data_;
};

}  // namespace upsweep::test
