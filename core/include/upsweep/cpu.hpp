// Upsweep on a program's own host memory, and the cpu backend's compiler.
#pragma once

#include <cstddef>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <upsweep/detail/facts.hpp>
#include <upsweep/detail/native.hpp>
#include <upsweep/upsweep.hpp>

namespace upsweep::detail {

/// Calls `take` with the fields of a cpu::CompilerInfo, which live only as long as that call.
UPSWEEP_EXPORT void try_compiler(void (*take)(void* to, std::string_view path, std::string_view reason), void* to);

}  // namespace upsweep::detail

namespace upsweep::cpu {

/// The `count` items at `items`, with no copy. The queue must be of the cpu backend, so each call has finished with
/// them when it returns. Const items can only be read.
template <class T>
[[nodiscard]] auto wrap(const Queue& queue, T* items, std::size_t count) {
  return detail::wrap_items(detail::Vendor::cpu, queue, items, count);
}

/// The same for a span, a vector or an array. A temporary that owns its items does not compile.
template <std::ranges::contiguous_range Range>
  requires std::ranges::sized_range<Range> && std::ranges::borrowed_range<Range>
[[nodiscard]] auto wrap(const Queue& queue, Range&& range) {
  return wrap(queue, std::ranges::data(range), static_cast<std::size_t>(std::ranges::size(range)));
}

/// The buffer's own items. Keep the buffer for as long as they are in use.
template <class T>
[[nodiscard]] std::span<T> native(const Buffer<T>& buffer) {
  return {detail::address_of(detail::Vendor::cpu, buffer), buffer.size()};
}

/// Where the cpu backend's native code comes from.
struct UPSWEEP_DETAIL_MODE_TAG CompilerInfo {
  std::string path;    ///< Of the C compiler. Empty if only the interpreter runs.
  std::string reason;  ///< Why only the interpreter runs.
};

/// Compiles and loads a small function to find out, which takes about a tenth of a second.
inline CompilerInfo check_compiler() {
  const auto take = [](void* to, std::string_view path, std::string_view reason) {
    *static_cast<CompilerInfo*>(to) = {std::string(path), std::string(reason)};
  };
  CompilerInfo info;
  detail::try_compiler(take, &info);
  return info;
}

}  // namespace upsweep::cpu
