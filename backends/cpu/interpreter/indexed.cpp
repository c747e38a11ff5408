#include "cpu/interpreter/indexed.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <type_traits>

#include "ir/semantics.hpp"

namespace upsweep::cpu {
namespace {

bool is_enabled(const IndexedAccess& access, std::size_t i) { return access.mask == nullptr || access.mask[i] != 0; }

// The loops take their access by value, or they would have to read it again after each item.

// Items of different threads may collide, so each access is atomic. A relaxed one costs no more than a plain one.
template <class T>
std::atomic_ref<T> item(const IndexedAccess& access, const backend::Binding& buffer, std::uint64_t index) {
  return std::atomic_ref(*reinterpret_cast<T*>(address_of(buffer) + access.offset + index * access.stride));
}

template <class T>
void gather_as(const IndexedAccess access, const T* fallbacks, T* out) {
  const backend::Binding buffer = access.buffer;
  for (std::size_t i = 0; i < access.count; ++i) {
    const std::uint64_t index = access.indices[i];
    if (!is_enabled(access, i)) {
      out[i] = 0;
    } else if (index < buffer.count) [[likely]] {
      out[i] = item<T>(access, buffer, index).load(std::memory_order_relaxed);
    } else if (fallbacks != nullptr) {
      out[i] = fallbacks[i];
    } else {
      out[i] = 0;
      report(access.launch, access.cause, index, buffer.count);
    }
  }
}

/// Calls `change(item, i)` for each index that is enabled and in range.
template <class T, class Change>
void change_items(const IndexedAccess access, const Change& change) {
  const backend::Binding buffer = access.buffer;
  for (std::size_t i = 0; i < access.count; ++i) {
    if (!is_enabled(access, i)) continue;
    const std::uint64_t index = access.indices[i];
    if (index < buffer.count) [[likely]] {
      change(item<T>(access, buffer, index), i);
    } else if (access.cause != ir::Cause::none) {
      report(access.launch, access.cause, index, buffer.count);
    }
  }
}

template <class T>
void add_as(const IndexedAccess& access, const T* values, T* earlier, bool is_alone) {
  change_items<T>(access, [=](std::atomic_ref<T> item, std::size_t i) {
    earlier[i] = is_alone ? item.load(std::memory_order_relaxed) : item.fetch_add(values[i], std::memory_order_relaxed);
    const auto sum = static_cast<T>(static_cast<std::uint64_t>(earlier[i]) + static_cast<std::uint64_t>(values[i]));
    if (is_alone) item.store(sum, std::memory_order_relaxed);
  });
}

template <class T>
T updated(ir::Op op, T held, T value, T expected) {
  switch (op) {
    case ir::Op::atomic_min:
      return std::min(held, value);
    case ir::Op::atomic_max:
      return std::max(held, value);
    case ir::Op::atomic_or:
      return held | value;
    case ir::Op::atomic_and:
      return held & value;
    default:
      return held == expected ? value : held;
  }
}

/// One that would change nothing needs no locked instruction.
template <class T>
void update_as(ir::Op op, const IndexedAccess& access, const T* values, const T* expected, T* earlier) {
  change_items<T>(access, [=](std::atomic_ref<T> item, std::size_t i) {
    T held = item.load(std::memory_order_relaxed);
    for (T wanted; (wanted = updated(op, held, values[i], expected[i])) != held;) {
      if (item.compare_exchange_weak(held, wanted, std::memory_order_relaxed)) break;
    }
    earlier[i] = held;
  });
}

}  // namespace

void report(const backend::Launch& launch, ir::Cause cause, std::uint64_t index, std::uint64_t count) {
  auto& fault = *reinterpret_cast<backend::Fault*>(address_of(launch.fault));
  const std::atomic_ref code(fault.code);
  std::uint64_t none = 0;
  if (code.load() != 0 || !code.compare_exchange_strong(none, launch.fault_code + static_cast<unsigned>(cause))) return;
  fault.index = index;
  fault.count = count;
}

void gather(ir::Type type, const IndexedAccess& access, const void* fallbacks, void* out) {
  ir::with_type(type, [&]<class T>(T) {
    gather_as(access, static_cast<const ir::Stored<T>*>(fallbacks), static_cast<ir::Stored<T>*>(out));
  });
}

void scatter(ir::Type type, const IndexedAccess& access, const void* values) {
  ir::with_type(type, [&]<class T>(T) {
    using S = ir::Stored<T>;
    change_items<S>(access, [&](std::atomic_ref<S> item, std::size_t i) {
      item.store(static_cast<const S*>(values)[i], std::memory_order_relaxed);
    });
  });
}

void atomic(const ir::Node& node, const IndexedAccess& access, const void* values, const void* expected, void* earlier,
            bool is_alone) {
  std::memset(earlier, 0, access.count * ir::size_of(node.type));
  ir::with_type(node.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
      if (node.op == ir::Op::atomic_add) {
        add_as(access, static_cast<const T*>(values), static_cast<T*>(earlier), is_alone);
      } else {
        update_as(node.op, access, static_cast<const T*>(values), static_cast<const T*>(expected),
                  static_cast<T*>(earlier));
      }
    }
  });
}

}  // namespace upsweep::cpu
