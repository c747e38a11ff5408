#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "cpu/native/loader.hpp"

namespace upsweep::cpu {

/// A kernel's way from the interpreter to native code. The threads that launch it share this.
class Promotion {
 public:
  std::atomic<bool> is_possible = false;  ///< There is something to compile, and no thread has taken that on.
  std::atomic<bool> was_looked_up = false;
  std::atomic<std::int64_t> nanoseconds = 0;  ///< In the interpreter.

  [[nodiscard]] const NativeCode& code() const {
    return is_finished_.load(std::memory_order_acquire) ? loaded_.code : kNoNativeCode;
  }

  /// Call at most once.
  void finish(LoadedCode loaded) {
    is_possible = false;
    loaded_ = std::move(loaded);
    is_finished_.store(true, std::memory_order_release);
  }

 private:
  LoadedCode loaded_;
  std::atomic<bool> is_finished_ = false;
};

}  // namespace upsweep::cpu
