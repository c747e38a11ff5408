// What every C function does on the way in and out: it checks its parameters, and turns exceptions into a status.
#pragma once

#include <upsweep/upsweep.h>

#include <cstddef>
#include <string_view>
#include <upsweep/queue.hpp>

#include "dynamic/array.hpp"

// NOLINTBEGIN(readability-identifier-naming): C's names
struct upsweep_queue : upsweep::Queue {};
struct upsweep_buffer : upsweep::dynamic::Array {};
// NOLINTEND(readability-identifier-naming)

namespace upsweep::c {

/// Makes the exception being handled this thread's last error.
upsweep_status report_exception(std::string_view function) noexcept;

template <class Body>
upsweep_status guarded(std::string_view function, const Body& body) noexcept {
  try {
    body();
    return UPSWEEP_OK;
  } catch (...) {
    return report_exception(function);
  }
}

[[noreturn]] void refuse(std::string_view cause);
[[noreturn]] void refuse_null(std::string_view parameter);

template <class T>
T& required(T* pointer, std::string_view parameter) {
  if (pointer == nullptr) refuse_null(parameter);
  return *pointer;
}

/// Sets `*handle` to what `make` returns, or to null if it fails.
template <class Handle, class Make>
upsweep_status create(std::string_view function, Handle** handle, const Make& make) noexcept {
  return guarded(function, [&] {
    required(handle, "the place for the result") = nullptr;
    *handle = make();
  });
}

const dynamic::ItemType& item_type(upsweep_type type);

/// Reads no further than one character past `limit`, which is enough to show that the text is too long.
std::string_view bounded(const char* text, std::size_t limit);

}  // namespace upsweep::c
