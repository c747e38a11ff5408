// What the runtime knows about each public function that runs kernels.
#pragma once

#include <string_view>
#include <upsweep/detail/recorder.hpp>

#include "ir/kind.hpp"

namespace upsweep::detail {

struct PrimitiveTraits {
  std::string_view name;
  ir::Kind kind;  ///< Of its kernel, over a whole array.
};

constexpr PrimitiveTraits traits_of(Primitive primitive) {
  switch (primitive) {
    case Primitive::map:
      return {"map", ir::Kind::map};
    case Primitive::for_each:
      return {"for_each", ir::Kind::map};
    case Primitive::evaluate:
      return {"evaluate", ir::Kind::map};
    case Primitive::reduce:
      return {"reduce", ir::Kind::reduce};
    case Primitive::inclusive_scan:
      return {"inclusive_scan", ir::Kind::inclusive_scan};
    case Primitive::exclusive_scan:
      return {"exclusive_scan", ir::Kind::exclusive_scan};
    case Primitive::copy_if:
      return {"copy_if", ir::Kind::inclusive_scan};
    case Primitive::argmin:
      return {"argmin", ir::Kind::reduce};
    case Primitive::argmax:
      return {"argmax", ir::Kind::reduce};
    case Primitive::sort:
      return {"sort", ir::Kind::sort};
    case Primitive::sort_by_key:
      return {"sort_by_key", ir::Kind::sort};
    case Primitive::argsort:
      return {"argsort", ir::Kind::sort};
    case Primitive::top_k:
      return {"top_k", ir::Kind::top_k};
    case Primitive::nth_element:
      return {"nth_element", ir::Kind::top_k};
    case Primitive::merge:
      return {"merge", ir::Kind::merge};
    case Primitive::partition:
      return {"partition", ir::Kind::partition};
    case Primitive::unique:
      return {"unique", ir::Kind::inclusive_scan};
    case Primitive::set_union:
      return {"set_union", ir::Kind::merge};
    case Primitive::set_intersection:
      return {"set_intersection", ir::Kind::merge};
    case Primitive::set_difference:
      return {"set_difference", ir::Kind::merge};
    case Primitive::histogram:
      return {"histogram", ir::Kind::histogram};
  }
  __builtin_unreachable();
}

constexpr std::string_view name_of(Primitive primitive) { return traits_of(primitive).name; }
constexpr ir::Kind kind_of(Primitive primitive) { return traits_of(primitive).kind; }

}  // namespace upsweep::detail
