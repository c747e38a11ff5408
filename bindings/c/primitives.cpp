// Map, reduce and scan.

#include <fmt/core.h>

#include <cstdint>
#include <cstring>
#include <optional>

#include "c/boundary.hpp"
#include "expression/parser.hpp"
#include "support/text.hpp"

namespace up = upsweep;
using up::c::guarded;
using up::c::refuse;
using up::c::required;
using up::detail::Primitive;
using up::expression::Names;

namespace {

/// Far more than an expression has room to use.
constexpr std::size_t kMostArguments = UPSWEEP_MAX_EXPRESSION_LENGTH;

std::string_view text_of(const char* text) { return up::c::bounded(text, UPSWEEP_MAX_EXPRESSION_LENGTH); }

/// Text past the limit was cut short, so it may not be as blank as it looks.
bool is_blank(std::string_view text) {
  return text.size() <= UPSWEEP_MAX_EXPRESSION_LENGTH && up::detail::trimmed(text).empty();
}

up::expression::Meaning meaning_of(const upsweep_argument& argument, std::string_view name) {
  if ((argument.buffer == nullptr) == (argument.value == nullptr)) {
    refuse(fmt::format("the argument \"{}\" has {}; give it one of them", name.substr(0, UPSWEEP_MAX_NAME_LENGTH),
                       argument.buffer == nullptr ? "a null buffer and no value" : "both a buffer and a value"));
  }
  if (argument.buffer != nullptr) return up::dynamic::Array(*argument.buffer);
  const auto& type = up::c::item_type(argument.type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, argument.value, type.bytes());
  return type.unpack(bits);
}

Names names_of(const upsweep_argument* arguments, std::size_t count) {
  if (count > kMostArguments) {
    refuse(
        fmt::format("argument_count is {}, and the limit is {}; give the number of arguments", count, kMostArguments));
  }
  if (count != 0) required(arguments, "arguments");
  Names names;
  for (std::size_t a = 0; a < count; ++a) {
    if (arguments[a].name == nullptr) up::c::refuse_null(fmt::format("the name of arguments[{}]", a));
    const std::string_view name = text_of(arguments[a].name);
    names.define(name, meaning_of(arguments[a], name));
  }
  return names;
}

void require_all(const upsweep_queue* queue, const char* expression, const upsweep_buffer* out) {
  required(queue, "the queue");
  required(expression, "the expression");
  required(out, "the output buffer");
}

upsweep_status fold(std::string_view function, Primitive primitive, upsweep_queue* queue, const char* expression,
                    std::optional<std::size_t> row_length, upsweep_buffer* out, const char* op, const char* init,
                    const upsweep_argument* arguments, std::size_t argument_count) {
  return guarded(function, [&] {
    require_all(queue, expression, out);
    const Names names = names_of(arguments, argument_count);
    const auto items = parse_items(text_of(expression), names);
    const std::string_view op_text = is_blank(text_of(op)) ? "plus" : text_of(op);
    up::dynamic::Fold request{primitive, items, [&](auto type) { return parse_operator(op_text, names, type); }};
    if (!is_blank(text_of(init))) request.init = parse_init(text_of(init), names);
    request.row_length = row_length;
    up::dynamic::fold(*queue, request, *out);
  });
}

}  // namespace

upsweep_status upsweep_map(upsweep_queue* queue, const char* expression, upsweep_buffer* out,
                           const upsweep_argument* arguments, size_t argument_count) {
  return guarded(__func__, [&] {
    require_all(queue, expression, out);
    const Names names = names_of(arguments, argument_count);
    up::dynamic::map(*queue, parse_items(text_of(expression), names), *out);
  });
}

#define UPSWEEP_DEFINE_FOLD(name)                                                                                    \
  upsweep_status upsweep_##name(upsweep_queue* queue, const char* expression, upsweep_buffer* out, const char* op,   \
                                const char* init, const upsweep_argument* arguments, size_t argument_count) {        \
    return fold(__func__, Primitive::name, queue, expression, {}, out, op, init, arguments, argument_count);         \
  }                                                                                                                  \
  upsweep_status upsweep_##name##_rows(upsweep_queue* queue, const char* expression, size_t row_length,              \
                                       upsweep_buffer* out, const char* op, const char* init,                        \
                                       const upsweep_argument* arguments, size_t argument_count) {                   \
    return fold(__func__, Primitive::name, queue, expression, row_length, out, op, init, arguments, argument_count); \
  }

UPSWEEP_DEFINE_FOLD(reduce)
UPSWEEP_DEFINE_FOLD(inclusive_scan)
UPSWEEP_DEFINE_FOLD(exclusive_scan)
