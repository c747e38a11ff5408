#include "c/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>

#include "c/boundary.hpp"
#include "dynamic/primitives.hpp"
#include "dynamic/sorting.hpp"
#include "expression/parser.hpp"
#include "support/text.hpp"

namespace upsweep::c {
namespace {

using detail::Primitive;
using dynamic::Array;
using dynamic::Lambda;
using dynamic::Type;
using expression::Names;

/// Far more than an expression has room to use.
constexpr std::size_t kMostArguments = UPSWEEP_MAX_EXPRESSION_LENGTH;

std::string_view text_of(const char* text) { return bounded(text, UPSWEEP_MAX_EXPRESSION_LENGTH); }

/// Text past the limit was cut short, so it may not be as blank as it looks.
bool is_blank(std::string_view text) {
  return text.size() <= UPSWEEP_MAX_EXPRESSION_LENGTH && detail::trimmed(text).empty();
}

expression::Meaning meaning_of(const upsweep_argument& argument, std::string_view name) {
  if ((argument.buffer == nullptr) == (argument.value == nullptr)) {
    refuse(fmt::format("the argument \"{}\" has {}; give it one of them", name.substr(0, UPSWEEP_MAX_NAME_LENGTH),
                       argument.buffer == nullptr ? "a null buffer and no value" : "both a buffer and a value"));
  }
  if (argument.buffer != nullptr) return dynamic::Array(*argument.buffer);
  const auto& type = item_type(argument.type);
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
    if (arguments[a].name == nullptr) refuse_null(fmt::format("the name of arguments[{}]", a));
    const std::string_view name = text_of(arguments[a].name);
    names.define(name, meaning_of(arguments[a], name));
  }
  return names;
}

/// Checks and parses each part of a request as it is asked for. A `role` is the part's name in the C function.
class Reader {
 public:
  Reader(const Request& request, unsigned first_index)
      : request_(request),
        first_index_(first_index),
        queue_(required(request.queue, "the queue")),
        names_(names_of(request.arguments, request.argument_count)) {}

  void map() const { dynamic::map(queue_, items(), out()); }

  template <Primitive Which>
  void fold() const {
    const Lambda in = items();
    dynamic::fold(queue_, fold_of(Which, in), out());
  }

  template <Primitive Which>
  void fold_by_offsets() const {
    const Lambda in = items();
    dynamic::fold_by_offsets(queue_, fold_of(Which, in), indices("offsets", request_.second), out());
  }

  void reduce_by_index() const {
    const Lambda in = items();
    dynamic::reduce_by_index(queue_, fold_of(Primitive::reduce, in), indices("indices", request_.second), out());
  }

  void group_by() const {
    const Lambda in = items();
    dynamic::reduce_groups(queue_, fold_of(Primitive::reduce, in), second("keys"), request_.out,
                           required(request_.second_out, "the output buffer"), count());
  }

  void histogram() const { dynamic::histogram(queue_, indices("indices", request_.items), out("counts")); }

  void copy_if() const {
    const Lambda in = items();
    dynamic::copy_if(queue_, in, second("condition"), out(), count());
  }

  void unique() const { dynamic::unique(queue_, items(), out(), count()); }

  void sort() const { dynamic::sort(queue_, sequence(items()), out()); }

  void sort_by_key() const {
    const Lambda keys = items("keys");
    require_an_output("keys_out and values_out");
    dynamic::sort_by_key(queue_, sequence(keys), second("values"), request_.out, request_.second_out);
  }

  void argsort() const { dynamic::argsort(queue_, sequence(items()), {&out("positions"), first_index_}); }

  void top_k() const {
    require_an_output("values and positions");
    dynamic::top_k(queue_, sequence(items()), request_.out, {request_.second_out, first_index_});
  }

  template <Primitive Which>
  void find_extreme() const {
    require_an_output("positions and values");
    dynamic::find_extreme(queue_, Which, sequence(items()), request_.second_out, {request_.out, first_index_});
  }

  template <bool IsUpper>
  void search() const {
    const Lambda sorted = items("sorted");
    dynamic::search(queue_, IsUpper, sequence(sorted), second("sought"), {&out("positions"), first_index_});
  }

 private:
  [[nodiscard]] Lambda parse(std::string_view role, const char* text) const {
    if (text == nullptr) refuse_null(role == "expression" ? "the expression" : role);
    return parse_items(role, text_of(text), names_);
  }

  [[nodiscard]] Lambda items(std::string_view role = "expression") const { return parse(role, request_.items); }
  [[nodiscard]] Lambda second(std::string_view role) const { return parse(role, request_.second); }

  /// The result counts from 0.
  [[nodiscard]] Lambda indices(std::string_view role, const char* text) const {
    Lambda given = parse(role, text);
    if (ir::is_float(given.result.type)) {
      refuse(fmt::format("{} are integers, and these are {}; convert them, as in int32(x)", role,
                         dynamic::item_type_of(given.result.type).name));
    }
    if (first_index_ == 0) return given;
    const std::array terms{given.result, dynamic::Term::of({Type::i32, first_index_})};
    given.result = given.formula.apply(dynamic::Op::subtract, dynamic::Rule::promoted, terms);
    return given;
  }

  [[nodiscard]] std::optional<std::size_t> row_length() const {
    return request_.row_length != nullptr ? std::optional(*request_.row_length) : std::nullopt;
  }

  [[nodiscard]] dynamic::Fold fold_of(Primitive primitive, const Lambda& in) const {
    const auto op = [this, primitive](Type type) {
      const std::string_view text = text_of(request_.op);
      return parse_operator(is_blank(text) ? "plus" : text, names_, type, primitive != Primitive::reduce);
    };
    const std::string_view init = text_of(request_.init);
    return {primitive, in, op, is_blank(init) ? std::nullopt : std::optional(parse_init(init, names_)), row_length()};
  }

  [[nodiscard]] dynamic::Sequence sequence(const Lambda& in) const {
    if (request_.order != UPSWEEP_ASCENDING && request_.order != UPSWEEP_DESCENDING)
      refuse(fmt::format("{} is not an upsweep_order; give UPSWEEP_ASCENDING or UPSWEEP_DESCENDING", request_.order));
    return {in, request_.order == UPSWEEP_DESCENDING, row_length()};
  }

  [[nodiscard]] const Array& out(std::string_view role = "the output buffer") const {
    return required(request_.out, role);
  }

  void require_an_output(std::string_view roles) const {
    if (request_.out == nullptr && request_.second_out == nullptr)
      refuse(fmt::format("{} are both null; give at least one", roles));
  }

  [[nodiscard]] const detail::View& count() const {
    const Array& given = required(request_.count, "count");
    if (given.view.count != 1 || !given.type->is_integer() || given.type->bytes() != sizeof(std::uint64_t)) {
      refuse(
          fmt::format("count is a buffer of {} {}; give it one int64 or uint64", given.view.count, given.type->name));
    }
    return given.view;
  }

  const Request& request_;
  unsigned first_index_;
  const Queue& queue_;
  Names names_;
};

struct Call {
  std::string_view function;
  void (Reader::*submit)() const;
};

constexpr auto kCalls = std::to_array<Call>({
    {"upsweep_map", &Reader::map},
    {"upsweep_reduce", &Reader::fold<Primitive::reduce>},
    {"upsweep_inclusive_scan", &Reader::fold<Primitive::inclusive_scan>},
    {"upsweep_exclusive_scan", &Reader::fold<Primitive::exclusive_scan>},
    {"upsweep_reduce_by_offsets", &Reader::fold_by_offsets<Primitive::reduce>},
    {"upsweep_inclusive_scan_by_offsets", &Reader::fold_by_offsets<Primitive::inclusive_scan>},
    {"upsweep_exclusive_scan_by_offsets", &Reader::fold_by_offsets<Primitive::exclusive_scan>},
    {"upsweep_histogram", &Reader::histogram},
    {"upsweep_reduce_by_index", &Reader::reduce_by_index},
    {"upsweep_group_by", &Reader::group_by},
    {"upsweep_copy_if", &Reader::copy_if},
    {"upsweep_unique", &Reader::unique},
    {"upsweep_sort", &Reader::sort},
    {"upsweep_sort_by_key", &Reader::sort_by_key},
    {"upsweep_argsort", &Reader::argsort},
    {"upsweep_top_k", &Reader::top_k},
    {"upsweep_argmin", &Reader::find_extreme<Primitive::argmin>},
    {"upsweep_argmax", &Reader::find_extreme<Primitive::argmax>},
    {"upsweep_lower_bound", &Reader::search<false>},
    {"upsweep_upper_bound", &Reader::search<true>},
});

}  // namespace

void submit(std::string_view function, const Request& request, unsigned first_index) {
  constexpr std::string_view kRows = "_rows";
  if (function.ends_with(kRows)) function.remove_suffix(kRows.size());
  const auto* const call = std::ranges::find(kCalls, function, &Call::function);
  if (call == kCalls.end()) refuse("this library has no such call; rebuild the Fortran module from its upsweep.f90");
  (Reader(request, first_index).*call->submit)();
}

}  // namespace upsweep::c
