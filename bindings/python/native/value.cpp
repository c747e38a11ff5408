#include "value.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <utility>

#include "errors.hpp"
#include "graph.hpp"
#include "tracing.hpp"
#include "typing.hpp"

namespace upsweep::python {
namespace {

using namespace nb::literals;

constexpr std::array kCodeNames = {"array",  "shift",    "iota",      "take", "peek",     "lower",     "upper",
                                   "number", "constant", "parameter", "cast", "function", "total_sum", "total_max"};

Code code_named(std::string_view name) {
  const auto* const found = std::ranges::find(kCodeNames, name);
  if (found == kCodeNames.end()) refuse_value("there is no node named {}", name);
  return static_cast<Code>(found - kCodeNames.begin());
}

Value made(Node&& node) { return {make_node(std::move(node))}; }

/// A node that reads the array of a leaf.
Node reading(Code code, const Value& leaf) {
  const Node& from = *leaf.node;
  if (from.code != Code::array || !from.array) refuse_type("an array is needed here, and not a traced value");
  return {.code = code, .dtype = from.dtype, .array = from.array, .wants_grad = from.wants_grad};
}

void bind_operators(nb::class_<Value>& value) {
  const auto forward = [&](const std::string& method, const Function& function) {
    const auto call = [&function](nb::handle self, nb::handle other) {
      return Value{python::apply(function, std::array{Operand(self), Operand(other)})};
    };
    value.def(method.c_str(), call, "other"_a.none());
  };
  for (const auto& [method, name] : {std::pair("add", "add"),
                                     {"sub", "subtract"},
                                     {"mul", "multiply"},
                                     {"truediv", "divide"},
                                     {"floordiv", "floor_divide"},
                                     {"mod", "remainder"},
                                     {"pow", "pow"},
                                     {"and", "bitwise_and"},
                                     {"or", "bitwise_or"},
                                     {"xor", "bitwise_xor"},
                                     {"lshift", "bitwise_left_shift"},
                                     {"rshift", "bitwise_right_shift"}}) {
    const Function& function = function_named(name);
    forward(fmt::format("__{}__", method), function);
    const auto reflected = [&function](nb::handle self, nb::handle other) {
      return Value{python::apply(function, std::array{Operand(other), Operand(self)})};
    };
    value.def(fmt::format("__r{}__", method).c_str(), reflected, "other"_a.none());
  }
  for (const auto& [method, name] : {std::pair("__eq__", "equal"),
                                     {"__ne__", "not_equal"},
                                     {"__lt__", "less"},
                                     {"__le__", "less_equal"},
                                     {"__gt__", "greater"},
                                     {"__ge__", "greater_equal"}}) {
    forward(method, function_named(name));
  }
  for (const auto& [method, name] :
       {std::pair("__neg__", "negative"), {"__abs__", "abs"}, {"__invert__", "bitwise_invert"}}) {
    const Function& function = function_named(name);
    value.def(method,
              [&function](nb::handle self) { return Value{python::apply(function, std::array{Operand(self)})}; });
  }
}

/// What upsweep's own Python reads of a node.
void bind_facts(nb::class_<Value>& value) {
  const auto fact = [&](const char* name, auto get) {
    value.def_prop_ro(name, [get](const Value& self) { return get(*self.node); });
  };
  fact("_id", [](const Node& node) { return reinterpret_cast<std::uintptr_t>(&node); });
  fact("_type", [](const Node& node) { return node.dtype; });
  fact("_op", [](const Node& node) {
    return node.function != nullptr ? node.function->name : kCodeNames[static_cast<std::size_t>(node.code)];
  });
  fact("_operands", [](const Node& node) {
    Values operands;
    for (const NodePtr& operand : node.operands) {
      if (operand) operands.push_back({operand});
    }
    return operands;
  });
  fact("_has_array", [](const Node& node) { return node.has_array(); });
  fact("_source", [](const Node& node) { return node.array ? node.array->source : nb::none(); });
  fact("_slot", [](const Node& node) { return node.slot; });
  fact("_axis", [](const Node& node) { return node.axis; });
  fact("_step", [](const Node& node) { return node.step; });
}

void bind_leaves(nb::module_& module) {
  module.def("leaf", [](Library& library, nb::object source, bool wants_grad, std::optional<DType> dtype) {
    return leaf_of(library.take(std::move(source), dtype), wants_grad);
  });
  module.def("parameter", [](std::int64_t number, DType dtype) { return Value{parameter(number, dtype)}; });
  module.def("iota",
             [](Shape shape) { return made({.code = Code::iota, .dtype = DType::i64, .shape = std::move(shape)}); });
  module.def("constant", [](nb::handle number, DType dtype) {
    return made({.code = Code::constant, .dtype = dtype, .bits = Operand(number).as(dtype)->bits});
  });
  module.def("shift", [](const Value& leaf, std::size_t axis, std::int64_t step, std::int64_t length) {
    Node node = reading(Code::shift, leaf);
    node.shape = node.array->layout.shape;
    node.shape[axis] = length;
    node.axis = axis;
    node.step = step;
    return made(std::move(node));
  });
  module.def("look_up", [](std::string_view code, const Value& leaf, const Value& operand) {
    Node node = reading(code_named(code), leaf);
    node.operands = {operand.node};
    if (node.code == Code::lower || node.code == Code::upper) node.dtype = DType::i64;
    return made(std::move(node));
  });
  module.def("total", [](std::string_view code, const Value& value, std::size_t axis) {
    return made({.code = code_named(code), .dtype = value.node->dtype, .operands = {value.node}, .axis = axis});
  });
}

void bind_typing(nb::module_& module) {
  nb::class_<Function>(module, "Function").def("__call__", [](const Function& function, const nb::args& given) {
    List<Operand> operands;
    for (const nb::handle operand : given) operands.emplace_back(operand);
    return Value{python::apply(function, operands)};
  });
  module.def("function", function_named, nb::rv_policy::reference);
  module.def(
      "cast", [](nb::handle operand, DType dtype) { return Value{Operand(operand).as(dtype)}; }, "operand"_a.none(),
      "dtype"_a);
  module.def(
      "promote", [](DType dtype, nb::handle operand) { return Operand(operand).beside(dtype); }, "dtype"_a,
      "operand"_a.none());
}

/// Each node that has an array takes that of the next leaf, or none, and its number as its slot.
Values rebind(const Values& values, const List<std::optional<Value>>& leaves) {
  int slot = 0;
  return rewrite(values, [&](const NodePtr& node) -> NodePtr {
    if (!node->has_array()) return nullptr;
    Node copy = *node;
    copy.slot = slot++;
    const std::optional<Value>& leaf = leaves[static_cast<std::size_t>(copy.slot)];
    copy.array = leaf ? leaf->node->array : nullptr;
    copy.wants_grad = leaf && leaf->node->wants_grad;
    return make_node(std::move(copy));
  });
}

void bind_graphs(nb::module_& module) {
  module.def("shape", [](const Values& values) {
    Graph graph;
    const Roots roots = graph.add(values);
    return tuple_of(*graph.extent_of({roots}).shape);
  });
  module.def("is_tracked", any_tracked);
  module.def("order", [](const Values& values) {
    Graph graph;
    graph.add(values);
    Values all;
    for (const Graph::Step& step : graph.steps()) all.push_back({*step.node});
    return all;
  });
  module.def("substitute", [](const Values& values, std::int64_t first, const Values& replacements) {
    return rewrite(values, [&](const NodePtr& node) {
      const auto number = static_cast<std::size_t>(node->step - first);
      return node->code == Code::parameter && number < replacements.size() ? replacements[number].node : nullptr;
    });
  });
  module.def("rebind", rebind);
}

}  // namespace

void bind_values(nb::module_& module) {
  nb::class_<Value> value(module, "Value", "One item of an array, as a function sees it while it is traced.");
  bind_operators(value);
  bind_facts(value);
  bind_leaves(module);
  bind_typing(module);
  bind_graphs(module);
}

}  // namespace upsweep::python
