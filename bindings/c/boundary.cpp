#include "c/boundary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <string>
#include <upsweep/error.hpp>
#include <utility>

namespace upsweep::c {
namespace {

static_assert(UPSWEEP_INVALID_ARGUMENT == static_cast<int>(Errc::invalid_argument) &&
              UPSWEEP_DEVICE_FAILURE == static_cast<int>(Errc::device_failure));
static_assert(UPSWEEP_BFLOAT16 == dynamic::kItemTypes.size());

/// An array needs no memory when there is none left, and no destructor that could run before the last call.
thread_local std::array<char, 4096> last_error;

/// The words of the library's messages that mean nothing in C, and what C says in their place.
constexpr auto kTranslations = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"upsweep::", "upsweep_"},
    {"up::", "upsweep_"},
    {"Buffer or Scalar", "buffer"},
    {"Scalar fields", "single items"},
    {"Use at_or to read with a fallback", "Guard the read with ?:"},
});

upsweep_status report(std::string_view function, upsweep_status status, std::string_view message) {
  std::size_t length = 0;
  const auto append = [&](std::string_view part) {
    length += part.copy(last_error.data() + length, last_error.size() - 1 - length);
  };
  append(function);
  if (message.starts_with("upsweep::")) {  // the C function's name takes the place of the C++ one
    message.remove_prefix(std::min({message.find(' '), message.find(": "), message.find(','), message.size()}));
  } else {
    append(": ");
  }
  while (!message.empty()) {
    const auto* known =
        std::ranges::find_if(kTranslations, [&](auto words) { return message.starts_with(words.first); });
    const auto [from, to] =
        known != kTranslations.end() ? *known : std::pair(message.substr(0, 1), message.substr(0, 1));
    append(to);
    message.remove_prefix(from.size());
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

const dynamic::ItemType& item_type(upsweep_type type) {
  if (type < UPSWEEP_BOOL || type > UPSWEEP_BFLOAT16) {
    refuse(fmt::format("{} is not an upsweep_type; give one such as UPSWEEP_FLOAT or UPSWEEP_INT32", type));
  }
  return dynamic::kItemTypes[static_cast<std::size_t>(type - UPSWEEP_BOOL)];
}

std::string_view bounded(const char* text, std::size_t limit) {
  return text == nullptr ? std::string_view() : std::string_view(text, strnlen(text, limit + 1));
}

}  // namespace upsweep::c

const char* upsweep_last_error() { return upsweep::c::last_error.data(); }
