#include "calls.hpp"

#include <numeric>

#include "dynamic/calls.hpp"
#include "ir/types.hpp"
#include "player.hpp"

namespace upsweep::python {
namespace {

/// The items of a call that works along some of their axes, or along all of them.
struct AlongAxes {
  Graph graph;
  const Roots roots;
  const Graph::Step extent;
  const Axes along;
  const Space in;

  AlongAxes(const Values& values, const std::optional<Axes>& axes)
      : roots(graph.add(values)),
        extent(graph.extent_of({roots})),
        along(axes_or_all(axes, *extent.shape)),
        in(*extent.shape, extent.lead_layout(), along) {}
};

/// Values that a call moves, and so loads and stores with the bits that they have.
struct Cargo {
  Player player;
  const Roots& roots;
  const Values& values;
  const Space& out;
  List<const Target*> targets = {};

  void load() {
    for (const Item& item : player.play(roots)) item.give_packed();
  }

  void store() const {
    for (std::size_t v = 0; v < values.size(); ++v)
      targets[v]->store(Item::packed_parameter(values[v].node->dtype), out, Direction::forward);
  }
};

}  // namespace

Axes axes_or_all(const std::optional<Axes>& axes, const Shape& shape) {
  if (axes) return *axes;
  Axes all(shape.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

List<const dynamic::ItemType*> fields_of(const Values& values) {
  List<const dynamic::ItemType*> fields;
  for (const auto& [node] : values) fields.insert(fields.end(), fields_in(node->dtype), &item_type(node->dtype));
  return fields;
}

nb::list map(const Values& values, const Values& over, const Outs& outs, DeviceName device) {
  Graph graph;
  const Roots given = graph.add(over);
  const Roots roots = graph.add(values);
  const Graph::Step extent = graph.extent_of({given, roots});
  const Space space(*extent.shape, extent.lead_layout(), {});
  Launch launch(graph, outs, device);
  List<const Target*> targets;
  for (const auto& [node] : values) targets.push_back(&launch.add_result(node->dtype, space));

  Player player(graph, launch, space);
  const auto write = [&] {
    const List<Item> items = player.play(roots);
    for (std::size_t v = 0; v < items.size(); ++v) targets[v]->store(items[v], space, Direction::forward);
  };
  return launch.run([&](const Queue& queue) {
    if (space.size() != 0) dynamic::map(queue, space.size(), {space.size(), write});
  });
}

nb::list find_extreme(Primitive primitive, const Value& value, const std::optional<Axes>& axes, bool keeps_axes,
                      DeviceName device) {
  const Values values{value};
  const Outs none;
  const AlongAxes items(values, axes);
  const Space& in = items.in;
  const Space out = in.resized(items.along, 1);
  Launch launch(items.graph, none, device);
  const Target& target = launch.add_result(DType::i64, out, keeps_axes ? Axes{} : items.along);

  Player player(items.graph, launch, in);
  const auto cut = in.lines(items.along).cut_unless_whole();
  const auto load = [&] { player.give(items.roots); };
  const auto store = [&](Ref, Ref position) { target.store({DType::u64, position}, out, Direction::forward); };
  const auto submit = [&](const Queue& queue) {
    launch.transpose_for(in, items.roots);
    dynamic::find_extreme(queue, primitive, {in.size(), load}, value_type(value.node->dtype), {out.size(), store},
                          cut ? &*cut : nullptr);
  };
  return launch.run([&](const Queue& queue) {
    if (out.size() != 0) submit(queue);
  });
}

nb::list sort(Primitive primitive, const Values& values, const std::optional<Axes>& axes, bool is_descending,
              std::optional<std::int64_t> length, const List<DType>& dtypes, DeviceName device) {
  const Outs none;
  const AlongAxes items(values, axes);
  const Space& in = items.in;
  const Space out = length ? in.resized(items.along, *length) : in;
  Launch launch(items.graph, none, device);
  Cargo cargo{{items.graph, launch, in}, items.roots, values, out};
  for (const DType dtype : dtypes) cargo.targets.push_back(&launch.add_result(dtype, out));

  const Target& first = *cargo.targets.front();
  dynamic::Items stored{out.size(), [&] { cargo.store(); }};
  if (primitive == Primitive::argsort)
    stored.record = [&] { first.store(Item::parameter(DType::u64), out, Direction::forward); };
  const auto fields = fields_of(values);
  const dynamic::Order order{fields, fields_in(values[0].node->dtype), is_descending};
  const auto cut = in.lines(items.along).cut_unless_whole();
  const auto submit = [&](const Queue& queue) {
    launch.transpose_for(in, items.roots);
    dynamic::sort(queue, primitive, {in.size(), [&] { cargo.load(); }}, stored, order, cut ? &*cut : nullptr,
                  item_type(first.dtype).greatest_count());
  };
  return launch.run([&](const Queue& queue) {
    if (out.size() != 0) submit(queue);
  });
}

nb::list histogram(const Value& bins, std::int64_t size, const Outs& outs, DeviceName device) {
  const Values values{bins};
  Graph graph;
  const Roots roots = graph.add(values);
  const Graph::Step extent = graph.extent_of({roots});
  const Space in(*extent.shape, extent.lead_layout(), {});
  const Space out({size});
  Launch launch(graph, outs, device);
  const Target& target = launch.add_result(DType::i64, out);

  Player player(graph, launch, in);
  const auto store = [&] { target.store(Item::parameter(DType::u64), out, Direction::forward); };
  return launch.run([&](const Queue& queue) {
    dynamic::histogram(queue, {in.size(), [&] { player.give(roots); }}, {out.size(), store},
                       item_type(target.dtype).greatest_count());
  });
}

nb::list copy_if(const Values& values, const Value& flags, std::int64_t count, DeviceName device) {
  Values all = values;
  all.push_back(flags);
  const Outs none;
  Graph graph;
  const Roots roots = graph.add(all);
  const Space in(*graph.extent_of({roots}).shape);
  const Space out({count});
  Launch launch(graph, none, device);
  Cargo cargo{{graph, launch, in}, roots, values, out};
  for (const auto& [node] : values) cargo.targets.push_back(&launch.add_result(node->dtype, out));

  return launch.run([&](const Queue& queue) {
    if (count == 0) return;
    launch.transpose_for(in, roots);
    dynamic::copy_if(queue, {in.size(), [&] { cargo.load(); }}, {out.size(), [&] { cargo.store(); }});
  });
}

}  // namespace upsweep::python
