#include "dynamic/item_type.hpp"

#include <upsweep/value.hpp>

namespace upsweep::dynamic {

Ref ItemType::unpack(Ref item) const {
  if (packing == Packing::none) return item;
  return detail::record_operation(packing == Packing::half ? Op::from_half : Op::from_bfloat16, Type::f32, &item);
}

Number ItemType::unpack(std::uint64_t item) const {
  if (packing == Packing::half) return detail::to_number<float>(detail::from_bits<half>(item));
  if (packing == Packing::bfloat16) return detail::to_number<float>(detail::from_bits<bfloat16>(item));
  return {stored.type, stored.type == Type::boolean && item != 0 ? 1 : item};
}

Ref ItemType::pack(Ref value) const {
  if (packing == Packing::none) return detail::record_cast(value, stored.type);
  return detail::record_narrowing(packing == Packing::half ? Op::to_half : Op::to_bfloat16, value);
}

std::uint64_t ItemType::pack(Number value) const {
  if (packing == Packing::none) return detail::compute_cast(value, stored.type);
  return ir::with_type(value.type, [&]<class T>(T) {
    const T number = detail::from_bits<T>(value.bits);
    return packing == Packing::half ? half(number).bits : bfloat16(number).bits;
  });
}

const ItemType* find_item_type(std::string_view word) {
  if (word == "int") return &item_type_of(Type::i32);
  if (word == "unsigned") return &item_type_of(Type::u32);
  if (word.ends_with("_t") && (word.starts_with("int") || word.starts_with("uint"))) word.remove_suffix(2);
  for (const ItemType& type : kItemTypes) {
    if (type.name == word) return &type;
  }
  return nullptr;
}

}  // namespace upsweep::dynamic
