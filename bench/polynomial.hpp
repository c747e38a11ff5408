// The maps of 20 operations, which Upsweep, the peers and the checker all evaluate from this one text.
#pragma once

#include <cmath>

#include "task.hpp"

namespace bench {

/// Horner's rule in 20 operations. Plainly they are 10 multiplies and 10 adds, which a peer's compiler fuses into 10
/// and Upsweep may not. With `Fma` they are 20 fused multiply-adds for everyone.
template <bool Fma>
struct Polynomial {
  static constexpr int kDegree = Fma ? 20 : 10;

  template <class X>
  BENCH_HOST_DEVICE auto operator()(X x) const {
    return from<0>(x);
  }

 private:
  template <int Power, class X>
  BENCH_HOST_DEVICE static auto from(X x) {
    constexpr float kCoefficient = 1.0F / (Power + 2);
    if constexpr (Power == kDegree) {
      return kCoefficient;
    } else if constexpr (Fma) {
      using std::fma;
      return fma(from<Power + 1>(x), x, kCoefficient);
    } else {
      return from<Power + 1>(x) * x + kCoefficient;
    }
  }
};

/// Calls `f` with the polynomial of a task that has one.
template <class F>
auto visit_polynomial(const Task& task, const F& f) {
  return task.algorithm == Algorithm::polynomial_fma ? f(Polynomial<true>{}) : f(Polynomial<false>{});
}

}  // namespace bench
