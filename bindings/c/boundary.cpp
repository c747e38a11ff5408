#include "c/boundary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <string>
#include <upsweep/error.hpp>

namespace upsweep::c {
namespace {

static_assert(UPSWEEP_INVALID_ARGUMENT == static_cast<int>(Errc::invalid_argument) &&
              UPSWEEP_DEVICE_FAILURE == static_cast<int>(Errc::device_failure));
static_assert(UPSWEEP_BFLOAT16 == expression::kItemTypes.size());

/// An array needs no memory when there is none left, and no destructor that could run before the last call.
thread_local std::array<char, 4096> last_error;

upsweep_status report(std::string_view function, upsweep_status status, std::string_view message) {
  // The C function's name takes the place of the C++ one.
  const bool is_named = message.starts_with("upsweep::");
  if (is_named) {
    const std::size_t end = std::min({message.find(' '), message.find(": "), message.find(','), message.size()});
    message.remove_prefix(end);
  }
  std::size_t length = 0;
  for (const std::string_view part : {function, std::string_view(is_named ? "" : ": "), message}) {
    length += part.copy(last_error.data() + length, last_error.size() - 1 - length);
  }
  last_error[length] = '\0';
  return status;
}

}  // namespace

upsweep_status report_exception(std::string_view function) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(function, static_cast<upsweep_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return report(function, UPSWEEP_OUT_OF_MEMORY, "the host is out of memory; free some and try again");
  } catch (const std::exception& error) {
    return report(function, UPSWEEP_DEVICE_FAILURE, error.what());
  } catch (...) {
    return report(function, UPSWEEP_DEVICE_FAILURE, "a driver threw an exception of an unknown type");
  }
}

void refuse(std::string_view cause) { throw Error(Errc::invalid_argument, std::string(cause)); }

void refuse_null(std::string_view parameter) { refuse(fmt::format("{} is null", parameter)); }

const expression::ItemType& item_type(upsweep_type type) {
  if (type < UPSWEEP_BOOL || type > UPSWEEP_BFLOAT16) {
    refuse(fmt::format("{} is not an upsweep_type; give one such as UPSWEEP_FLOAT or UPSWEEP_INT32", type));
  }
  return expression::kItemTypes[static_cast<std::size_t>(type - UPSWEEP_BOOL)];
}

std::string_view bounded(const char* text, std::size_t limit) {
  return text == nullptr ? std::string_view() : std::string_view(text, strnlen(text, limit + 1));
}

}  // namespace upsweep::c

const char* upsweep_last_error() { return upsweep::c::last_error.data(); }
