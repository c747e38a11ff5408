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
  }
  __builtin_unreachable();
}

constexpr std::string_view name_of(Primitive primitive) { return traits_of(primitive).name; }
constexpr ir::Kind kind_of(Primitive primitive) { return traits_of(primitive).kind; }

}  // namespace upsweep::detail
