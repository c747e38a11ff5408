// The errors for memory that cannot be had.
#pragma once

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <cstddef>
#include <new>
#include <string>
#include <string_view>
#include <upsweep/error.hpp>

namespace upsweep::backend {

/// `available` says how many bytes are free.
inline Error out_of_memory(std::size_t asked, std::string_view available) {
  return {Errc::out_of_memory,
          fmt::format("out of memory: {} bytes were asked for and {}; free some buffers, or work in smaller pieces",
                      asked, available)};
}

inline std::string free_on_host() {
  struct sysinfo system = {};
  sysinfo(&system);
  std::string text = fmt::format("{} are free on the host", system.freeram * system.mem_unit);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    text += fmt::format(", where this process is limited to {}", limit.rlim_cur);
  }
  return text;
}

inline Error out_of_host_memory(std::size_t asked) { return out_of_memory(asked, free_on_host()); }

/// A failure of the host's heap that knows its size.
struct HeapShortage : std::bad_alloc {
  explicit HeapShortage(std::size_t bytes) : asked(bytes) {}
  std::size_t asked;
};

inline Error out_of_host_memory(const std::bad_alloc& failure) {
  if (const auto* sized = dynamic_cast<const HeapShortage*>(&failure)) return out_of_host_memory(sized->asked);
  return {Errc::out_of_memory,
          fmt::format("out of memory: the library's own records needed more bytes and {}; free some memory",
                      free_on_host())};
}

/// For the public function `name`, which has no device.
[[noreturn]] inline void fail_without_device(std::string_view name, const std::bad_alloc& failure) {
  throw Error(Errc::out_of_memory, fmt::format("upsweep::{}: {}", name, out_of_host_memory(failure).what()));
}

/// A launch has found no room for its scratch memory, and may be tried again.
struct ScratchShortage : Error {
  explicit ScratchShortage(const Error& error) : Error(error) {}
};

}  // namespace upsweep::backend
