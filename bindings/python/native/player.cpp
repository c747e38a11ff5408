#include "player.hpp"

#include <algorithm>
#include <cstring>
#include <upsweep/arithmetic.hpp>
#include <upsweep/operators.hpp>
#include <upsweep/totals.hpp>

#include "dynamic/calls.hpp"
#include "errors.hpp"
#include "functions.hpp"

namespace upsweep::python {
namespace {

using Index = upsweep::Value<std::size_t>;

bool is_total(const Node& node) { return node.code == Code::total_sum || node.code == Code::total_max; }

/// A total records its operand in a function of its own.
std::size_t operands_here(const Graph::Step& step) { return is_total(**step.node) ? 0 : step.operand_count; }

/// `make(part)` records one.
template <class Make>
Item::Fields each_field(DType dtype, const Make& make) {
  Item::Fields fields;
  for (std::size_t part = 0; part < fields_in(dtype); ++part) fields[part] = make(part);
  return fields;
}

Item number(const Node& node) {
  const Type type = value_type(node.dtype);
  const auto record = node.code == Code::number ? detail::record_argument : detail::record_constant;
  const auto [re, im] = each_field(node.dtype, [&](std::size_t part) { return record({type, node.bits[part]}, type); });
  return {node.dtype, re, im, false, true};
}

/// The host's item goes to the kernel as a Python number does.
Item host_number(const Array& array) {
  const dynamic::ItemType& type = item_type(array.dtype);
  const auto [re, im] = each_field(array.dtype, [&](std::size_t part) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, array.lowest + part * type.bytes(), type.bytes());
    return detail::record_argument(type.unpack(bits), type.value_type());
  });
  return {array.dtype, re, im, false, true};
}

}  // namespace

List<Item> Player::play(std::span<const std::uint32_t> roots, std::span<const Item> parameters) {
  const std::span steps = graph_.steps();
  struct State {
    Item item{};
    bool is_needed = false;
  };
  absl::InlinedVector<State, 16> states(roots.empty() ? 0 : std::ranges::max(roots) + 1);
  for (const std::uint32_t root : roots) states[root].is_needed = true;
  for (auto at = static_cast<std::uint32_t>(states.size()); at-- > 0;) {
    for (std::size_t k = 0; states[at].is_needed && k < operands_here(steps[at]); ++k)
      states[steps[at].operands[k]].is_needed = true;
  }
  for (std::uint32_t at = 0; at < states.size(); ++at) {
    if (!states[at].is_needed) continue;
    std::array<Item, 3> operands{};
    const std::size_t count = operands_here(steps[at]);
    for (std::size_t k = 0; k < count; ++k) operands[k] = states[steps[at].operands[k]].item;
    states[at].item = record(at, {operands.data(), count}, parameters);
  }
  List<Item> items;
  items.reserve(roots.size());
  for (const std::uint32_t root : roots) items.push_back(states[root].item);
  return items;
}

void Player::give(std::span<const std::uint32_t> roots, std::span<const Item> parameters) {
  for (const Item& item : play(roots, parameters)) item.give();
}

Item Player::record(std::uint32_t position, std::span<const Item> operands, std::span<const Item> parameters) {
  const Node& node = graph_[position];
  if (node.has_array() && !node.array) refuse_value("a value is used after its array has been let go");
  switch (node.code) {
    case Code::array:
      return read(*node.array);
    case Code::shift:
      return shift(node);
    case Code::iota:
      return Item{DType::u64, place_in(Layout(node.shape))}.as(node.dtype);
    case Code::take:
    case Code::peek:
      return gather(*node.array, place_of(node.array->layout, operands[0]), node.code == Code::peek);
    case Code::lower:
    case Code::upper:
      return bound(node, operands[0]);
    case Code::number:
    case Code::constant:
      return number(node);
    case Code::parameter:
      if (const auto k = static_cast<std::size_t>(node.step);
          k < parameters.size() && parameters[k].dtype == node.dtype)
        return parameters[k];
      refuse_value("a traced value was used outside the function that it was given to; return it from there");
    case Code::cast:
      return operands[0].as(node.dtype);
    case Code::total_sum:
    case Code::total_max:
      return total(position);
    case Code::function:
      break;
  }
  Item result = node.function->record(operands, node.dtype);
  result.is_known = std::ranges::all_of(operands, &Item::is_known);
  return result;
}

Item Player::read(const Array& array) {
  if (array.place.is_host() && array.layout.shape.empty()) return host_number(array);
  if (const detail::View* const copy = launch_.copy_of(array, space_))
    return load(*copy, space_.dense_layout(), array.dtype, space_, direction_);
  const detail::View view = launch_.view_of(array);
  if (array.layout.span != 1) return load(view, array.layout, array.dtype, space_, direction_);

  const dynamic::ItemType& type = item_type(array.dtype);
  Item item = Item::unpack(array.dtype, each_field(array.dtype, [&](std::size_t part) {
                             return detail::record_scalar({view.storage, view.offset + part * type.bytes(), 1},
                                                          type.stored.type);
                           }));
  item.is_known = array.layout.shape.empty();
  return item;
}

/// Of the item at hand, in the layout's span.
Ref Player::place_in(const Layout& layout) {
  Ref place;
  space_.visit(layout, direction_, false, [&](Direction way) { place = detail::record_input_index(layout.span, way); });
  return place;
}

/// Of the item at a row-major position. One that is out of range stays so.
Ref Player::place_of(const Layout& layout, const Item& position) {
  const Space table(layout.shape);
  if (table.is_dense(layout)) return position.re;
  const Index given(position.as(DType::u64).re);
  detail::record_visit(given.ref(), table.size());
  const Index place(Player(graph_, launch_, table).place_in(layout));
  detail::record_return();
  return select(given < table.size(), place, upsweep::max(given, layout.span)).ref();
}

Item Player::gather(const Array& array, Ref place, bool may_miss) {
  const Type type = item_type(array.dtype).stored.type;
  Item::Fields zero;
  if (may_miss) zero.fill(detail::record_constant({type, 0}, type));
  Item::Fields fields;
  detail::record_gather(launch_.view_of(array), format_of(array.dtype), place, may_miss ? zero.data() : nullptr,
                        fields.data());
  return Item::unpack(array.dtype, fields);
}

Item Player::shift(const Node& node) {
  const Layout& own = node.array->layout;
  const Layout stretched(node.shape, own.strides);
  Shape line(node.shape.size(), 1);
  line[node.axis] = node.shape[node.axis];
  const auto step = static_cast<std::size_t>(node.step);
  const auto is_inside = Index(place_in(Layout(line))) - step < static_cast<std::size_t>(own.shape[node.axis]);
  const std::size_t distance = own.offset - stretched.offset - step * static_cast<std::size_t>(own.strides[node.axis]);
  return gather(*node.array, select(is_inside, Index(place_in(stretched)) + distance, constant<SIZE_MAX>).ref(), true);
}

Item Player::bound(const Node& node, const Item& sought) {
  const Array& sorted = *node.array;
  const Space line(sorted.layout.shape);
  const auto read = [&] { return Player(graph_, launch_, line).read(sorted).as(sought.dtype).re; };
  const Type type = value_type(sought.dtype);
  const Ref found = dynamic::record_bound(node.code == Code::upper, {line.size(), type, read}, sought.re, type);
  return Item{DType::u64, found}.as(node.dtype);
}

Item Player::total(std::uint32_t position) {
  const Node& node = graph_[position];
  const Space::Lines lines = space_.lines({node.axis});
  const Type type = value_type(node.dtype);
  const auto items = [&] { give(std::span(graph_.steps()[position].operands).first(1)); };
  const auto combine = [&] {
    const std::array sides{detail::record_parameter(), detail::record_parameter()};
    detail::record_result(
        detail::record_operation(node.code == Code::total_sum ? Op::add : Op::max, type, sides.data()));
  };
  const dynamic::Folding folding{
      detail::Primitive::reduce, {space_.size(), items}, combine, {}, {detail::kAnySize, {}}};
  totals_.resize(graph_.steps().size());
  std::optional<std::uint64_t>& name = totals_[position];
  if (!name) name = detail::name_totals();

  Direction way = Direction::forward;
  if (lines.inner == 1) {
    detail::record_visit_of_row(lines.outer, lines.length, direction_);
  } else {
    way = detail::record_strided({{lines.outer, lines.length, lines.inner}, {lines.inner, 0, 1}},
                                 lines.outer * lines.inner, direction_, false);
  }
  const detail::Member field{type, 0};
  Item item{node.dtype, {}};
  detail::record_totals(folding.call(), lines.cut(), *name, {&field, 1, 0}, way, &item.re);
  detail::record_return();
  return item;
}

}  // namespace upsweep::python
