#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>

#include "cpu/kernel.hpp"
#include "cpu/native/compiler.hpp"

namespace upsweep::cpu {

/// Gives kernels native code once their work has paid for it: a look in the cache after a little time in the
/// interpreter, and a compile after about as long as that takes. The calling thread does either, and holds only its
/// queue meanwhile, so other queues go on interpreting.
class Promoter {
 public:
  explicit Promoter(backend::Host& host);

  /// For a new kernel. Does nothing unless UPSWEEP_CPU_COMPILE_AT_ONCE is on, and then throws any failure.
  void welcome(const Kernel& kernel);

  /// Whether the kernel's time in the interpreter is worth counting.
  [[nodiscard]] bool may_promote(const Kernel& kernel) const {
    return kernel.promotion.is_possible.load(std::memory_order_relaxed) &&
           !has_given_up_.load(std::memory_order_relaxed);
  }

  /// Call before the kernel runs, so that no program waits for code that it will not use.
  void promote_if_due(const Kernel& kernel);

 private:
  /// Returns false if the cache has no code that loads, and `may_compile` is false.
  bool promote(const Kernel& kernel, bool may_compile);

  backend::Host& host_;
  std::optional<Compiler> compiler_;
  std::string absence_;  // why there is no compiler
  bool is_eager_;
  std::atomic<bool> has_given_up_ = false;
};

}  // namespace upsweep::cpu
