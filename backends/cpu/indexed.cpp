#include "cpu/indexed.hpp"

#include <atomic>

#include "ir/semantics.hpp"

namespace upsweep::cpu {
namespace {

void report(const IndexedAccess& access, std::uint64_t index, bool is_store) {
  auto& fault = *reinterpret_cast<backend::Fault*>(address_of(access.launch.fault));
  const std::atomic_ref code(fault.code);
  std::uint64_t none = 0;
  if (code.load() != 0 || !code.compare_exchange_strong(none, access.launch.fault_code + (is_store ? 1 : 0))) return;
  fault.index = index;
  fault.count = access.buffer.count;
}

bool is_enabled(const IndexedAccess& access, std::size_t i) { return access.mask == nullptr || access.mask[i] != 0; }

// Items of different threads may collide, so each access is atomic. A relaxed one costs no more than a plain one.
template <class T>
std::atomic_ref<T> item(const backend::Binding& buffer, std::uint64_t index) {
  return std::atomic_ref(reinterpret_cast<T*>(address_of(buffer))[index]);
}

template <class T>
void gather_as(const IndexedAccess& access, const T* fallbacks, T* out) {
  const backend::Binding buffer = access.buffer;
  for (std::size_t i = 0; i < access.count; ++i) {
    const std::uint64_t index = access.indices[i];
    if (index < buffer.count) [[likely]] {
      out[i] = item<T>(buffer, index).load(std::memory_order_relaxed);
    } else if (fallbacks != nullptr) {
      out[i] = fallbacks[i];
    } else {
      out[i] = 0;
      if (is_enabled(access, i)) report(access, index, false);
    }
  }
}

template <class T>
void scatter_as(const IndexedAccess& access, const T* values) {
  const backend::Binding buffer = access.buffer;
  for (std::size_t i = 0; i < access.count; ++i) {
    if (!is_enabled(access, i)) continue;
    const std::uint64_t index = access.indices[i];
    if (index < buffer.count) [[likely]] {
      item<T>(buffer, index).store(values[i], std::memory_order_relaxed);
    } else {
      report(access, index, true);
    }
  }
}

}  // namespace

void gather(ir::Type type, const IndexedAccess& access, const void* fallbacks, void* out) {
  ir::with_type(type, [&]<class T>(T) {
    gather_as(access, static_cast<const ir::Stored<T>*>(fallbacks), static_cast<ir::Stored<T>*>(out));
  });
}

void scatter(ir::Type type, const IndexedAccess& access, const void* values) {
  ir::with_type(type, [&]<class T>(T) { scatter_as(access, static_cast<const ir::Stored<T>*>(values)); });
}

}  // namespace upsweep::cpu
