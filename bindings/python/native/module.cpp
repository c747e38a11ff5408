// upsweep._core. Its stubs are in upsweep/_core.pyi.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <exception>
#include <upsweep/detail/guest.hpp>
#include <upsweep/error.hpp>
#include <utility>

#include "arguments.hpp"
#include "entry.hpp"
#include "ir/program.hpp"
#include "queues.hpp"
#include "tracing.hpp"
#include "value.hpp"

namespace upsweep::python {
namespace {

using namespace nb::literals;

PyObject* kind_of_error(Errc code) {
  switch (code) {
    case Errc::invalid_argument:
      return PyExc_ValueError;
    case Errc::out_of_memory:
      return PyExc_MemoryError;
    case Errc::out_of_range:
      return PyExc_IndexError;
    case Errc::unsupported:
      return PyExc_NotImplementedError;
    default:
      return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  PyErr_Format(kind_of_error(error.code()), "%s", error.what());
}

void bind_calls(nb::module_& module) {
  for (const auto& [name, primitive] : {std::pair("REDUCE", Primitive::reduce),
                                        {"INCLUSIVE", Primitive::inclusive_scan},
                                        {"EXCLUSIVE", Primitive::exclusive_scan},
                                        {"ARGMIN", Primitive::argmin},
                                        {"ARGMAX", Primitive::argmax},
                                        {"SORT", Primitive::sort},
                                        {"ARGSORT", Primitive::argsort},
                                        {"TOP_K", Primitive::top_k}}) {
    module.attr(name) = static_cast<int>(primitive);
  }
  module.attr("MOST_ACCUMULATOR_BYTES") = ir::kMostAccumulatorBytes;
  const auto def = [&]<class Result, class... Rest>(const char* name, Result (*call)(Primitive, Rest...)) {
    module.def(name, [call](std::uint8_t primitive, Rest... rest) { return call(Primitive{primitive}, rest...); });
  };
  def("find_extreme", find_extreme);
  def("sort", sort);
  def("plan", plan_of);
  def("call_fold", call_fold);
  module.def("call_map", call_map);
  module.def("array", array_of);
  module.def("arrays", arrays_of);
  module.def("axes", axes_of);
  module.def("trace", trace);
  module.def("map", map);
  module.def("reduce_groups", reduce_groups);
  module.def("histogram", histogram);
  module.def("copy_if", copy_if);
}

void bind_plan(nb::module_& module) {
  const auto make = [](Plan* plan, std::uint8_t kind, Values items, Values op, Values finish, Values init) {
    new (plan) Plan{Primitive{kind}, std::move(items), std::move(op), std::move(finish), std::move(init)};
  };
  const auto copied = nb::rv_policy::copy;
  nb::class_<Plan>(module, "Plan")
      .def("__init__", make)
      .def("copy", [](const Plan& plan) { return plan; })
      .def("run", fold)
      .def_prop_ro("kind", [](const Plan& plan) { return static_cast<int>(plan.primitive); })
      .def_prop_ro("is_tracked", &Plan::is_tracked)
      .def_prop_ro("is_ragged", [](const Plan& plan) { return plan.offsets || plan.bins; })
      .def_rw("items", &Plan::items, copied)
      .def_rw("op", &Plan::op, copied)
      .def_rw("finish", &Plan::finish, copied)
      .def_rw("init", &Plan::init, copied)
      .def_rw("over", &Plan::over, copied)
      .def_rw("reverse", &Plan::reverse)
      .def_rw("device", &Plan::device)
      .def_rw("offsets", &Plan::offsets, copied)
      .def_rw("bins", &Plan::bins, copied)
      .def_rw("size", &Plan::size)
      .def_rw("axes", &Plan::axes)
      .def_rw("keepdims", &Plan::keepdims);
}

void bind_devices(nb::module_& module) {
  nb::class_<Library>(module, "Library").def(nb::init<nb::object, nb::handle>(), "adapter"_a, "exchange"_a.none());
  nb::class_<Event>(module, "Event")
      .def("wait", &Event::wait, nb::call_guard<nb::gil_scoped_release>())
      .def("hold_back", [](const Event& event, std::uintptr_t stream) {
        detail::hold_back(reinterpret_cast<void*>(stream), event);  // NOLINT(performance-no-int-to-ptr)
      });
  module.def("synchronize", synchronize);
  module.def("trim", trim);
  module.def("devices", [] {
    nb::list all;
    for (const DeviceInfo& info : devices())
      all.append(nb::make_tuple(info.id, info.name, info.memory, info.exact, info.has_double, info.is_gpu));
    return all;
  });
  module.def("statistics", [](std::string_view name) {
    const auto [kernels, compiled, allocations, scratch_bytes, cached_bytes] = Device(name).statistics();
    return nb::make_tuple(kernels, compiled, allocations, scratch_bytes, cached_bytes);
  });
  module.attr("version") = version();
}

}  // namespace
}  // namespace upsweep::python

NB_MODULE(_core, module) {
  nanobind::set_leak_warnings(false);  // each Library, and what it keeps, lasts as long as the process
  nanobind::register_exception_translator(upsweep::python::translate);
  upsweep::python::bind_entry(module);
  upsweep::python::bind_values(module);
  upsweep::python::bind_plan(module);
  upsweep::python::bind_calls(module);
  upsweep::python::bind_devices(module);
}
