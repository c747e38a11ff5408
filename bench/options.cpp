#include "options.hpp"

#include <CLI/CLI.hpp>
#include <cstddef>
#include <regex>

namespace bench {
namespace {

std::vector<Case> matching_cases(std::size_t bytes, const std::string& filter) try {
  const std::regex pattern(filter);
  std::vector<Case> cases = all_cases(bytes);
  std::erase_if(cases, [&](const Case& benchmark) { return !std::regex_search(benchmark.name, pattern); });
  if (cases.empty()) throw CLI::ValidationError("--filter", "no case matches; --list names those that fit in --bytes");
  return cases;
} catch (const std::regex_error& error) {
  throw CLI::ValidationError("--filter", std::string("not a regular expression: ") + error.what());
}

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  Options options;
  Settings& settings = options.settings;
  std::string filter;

  CLI::App app("Times Upsweep beside its peers and a plain copy, and checks every result.", "upsweep-bench");
  app.add_option("--device", options.devices,
                 "A device, such as cuda or opencl:1. Repeat it to compare several. Default: UPSWEEP_BACKEND's");
  app.add_option("--filter", filter, "Run the cases whose names contain a match of this")->type_name("REGEX");
  app.add_flag("--list", options.list, "Print the names of the cases, and run nothing");
  app.add_option("--bytes", settings.bytes, "The size of the input, and the end of the sweeps. Default: 1GiB")
      ->transform(CLI::AsSizeValue(true))
      ->check(CLI::Range(std::size_t{1} << 12, std::size_t{1} << 40))
      ->option_text("SIZE");
  app.add_option("--repeats", settings.repeats, "Timings of each contender, of which the median counts. Default: 11")
      ->check(CLI::Range(1, 100000))
      ->option_text("COUNT");
  app.add_option("--json", options.json_path, "Also write the results to this file")->type_name("FILE");
  app.add_flag_callback("--no-check", [&] { settings.check = false; }, "Do not check the results");
  app.add_flag_callback("--no-peers", [&] { settings.peers = false; }, "Time only Upsweep and the copy");

  try {
    app.parse(argc, argv);
    settings.bytes -= settings.bytes % 16;
    options.cases = matching_cases(settings.bytes, filter);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  return options;
}

}  // namespace bench
