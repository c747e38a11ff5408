#include "ir/subroutine.hpp"

#include <array>
#include <atomic>
#include <cstddef>

namespace upsweep::ir {
namespace {

constinit std::array<std::atomic<const Function*>, static_cast<std::size_t>(Subroutine::end)> subroutines{};

}  // namespace

const Function* find_subroutine(Subroutine name) {
  return subroutines.at(static_cast<std::size_t>(name)).load(std::memory_order_acquire);
}

const Function& define_subroutine(Subroutine name, std::unique_ptr<Function> function) {
  const Function* earlier = nullptr;
  if (!subroutines.at(static_cast<std::size_t>(name)).compare_exchange_strong(earlier, function.get())) return *earlier;
  return *function.release();
}

}  // namespace upsweep::ir
