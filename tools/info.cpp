// upsweep-info: lists the devices, the one that a program would get, and why each absent backend is absent.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <upsweep/cpu.hpp>
#include <upsweep/device.hpp>
#include <upsweep/error.hpp>
#include <vector>

namespace up = upsweep;

namespace {

struct Survey {
  std::vector<up::BackendInfo> backends;
  up::cpu::CompilerInfo compiler;
  std::optional<std::string> request;  ///< UPSWEEP_BACKEND, if it is set.
  std::optional<std::string> chosen;   ///< The id of the device that it leads to.
  std::optional<std::string> error;    ///< Why it leads to none.
};

Survey take_survey() {
  Survey survey;
  survey.backends = up::backends();
  survey.compiler = up::cpu::check_compiler();
  if (const char* request = std::getenv("UPSWEEP_BACKEND")) survey.request = request;
  try {
    survey.chosen = up::Device().id();
  } catch (const up::Error& error) {
    survey.error = error.what();
  }
  return survey;
}

void print_text(const Survey& survey) {
  fmt::print("Upsweep {}\n\n", up::version());
  for (const up::BackendInfo& backend : survey.backends) {
    if (backend.devices.empty()) fmt::print("{:<9} absent: {}\n", backend.name, backend.reason);
    for (const up::DeviceInfo& device : backend.devices) {
      fmt::print("{:<9} {}, {:.1f} GiB, {}{}\n", device.id, device.name, static_cast<double>(device.memory) * 0x1p-30,
                 device.exact ? "exact" : "not exact (its floats may differ from other devices')",
                 device.has_double ? "" : ", no double");
    }
  }
  if (survey.compiler.path.empty()) {
    fmt::print("\nCPU kernels: interpreted only: {}\n", survey.compiler.reason);
  } else {
    fmt::print("\nCPU kernels: interpreted, then native code from {}\n", survey.compiler.path);
  }
  fmt::print("\nChosen: {} (UPSWEEP_BACKEND is {})\n", survey.chosen.value_or("none"),
             survey.request ? '"' + *survey.request + '"' : "not set");
  if (survey.error) fmt::print("{}\n", *survey.error);
}

void print_json(const Survey& survey) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::optional<std::string>& text) { return text ? Json(*text) : Json(); };

  Json backends = Json::array();
  for (const up::BackendInfo& backend : survey.backends) {
    Json devices = Json::array();
    for (const up::DeviceInfo& device : backend.devices) {
      devices.push_back({{"id", device.id},
                         {"name", device.name},
                         {"memory", device.memory},
                         {"exact", device.exact},
                         {"has_double", device.has_double},
                         {"is_gpu", device.is_gpu}});
    }
    backends.push_back(
        {{"name", backend.name}, {"devices", devices}, {"reason", devices.empty() ? Json(backend.reason) : Json()}});
  }
  const bool is_native = !survey.compiler.path.empty();
  const Json cpu_kernels = {{"native", is_native},
                            {"compiler", is_native ? Json(survey.compiler.path) : Json()},
                            {"reason", is_native ? Json() : Json(survey.compiler.reason)}};
  const Json report = {{"version", up::version()},         {"requested", or_null(survey.request)},
                       {"chosen", or_null(survey.chosen)}, {"error", or_null(survey.error)},
                       {"cpu_kernels", cpu_kernels},       {"backends", backends}};
  // The environment and the drivers may give text that is not UTF-8.
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Lists Upsweep's devices, the one that would be chosen, and why each absent backend is absent.",
               "upsweep-info");
  app.footer("The exit status is 1 if UPSWEEP_BACKEND leads to no device.");
  app.set_version_flag("--version", std::string(up::version()));
  bool json = false;
  app.add_flag("--json", json, "Print JSON instead of text");
  CLI11_PARSE(app, argc, argv);

  const Survey survey = take_survey();
  if (json) {
    print_json(survey);
  } else {
    print_text(survey);
  }
  return survey.chosen ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-info: %s\n", error.what());
  return 1;
}
