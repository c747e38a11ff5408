#include "suites/upsweep_algorithms.hpp"

#include <cstddef>
#include <memory>

#include "polynomial.hpp"

namespace bench {

namespace up = upsweep;

Contender algorithm_call(const up::Queue& q, const Task& task, const up::Buffer<float>& x, const up::Buffer<float>& y,
                         std::function<float()>& total) {
  Contender ours{"upsweep", Role::ours, nullptr};
  total = nullptr;
  if (task.algorithm == Algorithm::exp) {
    ours.call = [=] { up::map(q, x, y, [](auto v) { return up::exp(v); }); };
  } else if (task.is_polynomial()) {
    visit_polynomial(task, [&](auto f) { ours.call = [=] { up::map(q, x, y, f); }; });
  } else if (task.algorithm == Algorithm::reverse) {
    ours.call = [=] { up::inclusive_scan(q, up::reverse(x), up::reverse(y)); };
  } else if (task.algorithm == Algorithm::copy_if) {
    const auto kept = std::make_shared<up::Scalar<std::size_t>>();
    ours.call = [=] { *kept = up::copy_if(q, x, y, [](auto v) { return v > 0; }); };
    ours.returned = [=] { return kept->get(); };
  } else if (task.algorithm == Algorithm::argmax) {
    const auto greatest = std::make_shared<up::Scalar<up::Indexed<float>>>();
    ours.call = [=] { *greatest = up::argmax(q, x); };
    ours.returned = [=] { return greatest->get().index; };
    total = [=] { return greatest->get().value; };
  } else {
    const std::size_t half = x.size() / 2;
    const auto sum = std::make_shared<up::Scalar<float>>();
    ours.call = [q, sum, products = x.slice(0, half) * x.slice(half, half)] { *sum = up::reduce(q, products); };
    total = [=] { return sum->get(); };
  }
  return ours;
}

}  // namespace bench
