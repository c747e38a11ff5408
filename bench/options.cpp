#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstddef>
#include <regex>
#include <set>
#include <upsweep/device.hpp>

namespace bench {
namespace {

constexpr std::size_t kMostBytes = std::size_t{1} << 40;

/// A CPU takes seconds to sort more.
constexpr std::size_t kOrderingBytesOnCpu = std::size_t{1} << 28;

/// Each word is a number, `2^K`, or `2^J..2^K` for every power between. The sizes are in increasing order.
std::vector<std::size_t> parse_sizes(const std::vector<std::string>& words) {
  const std::regex number(R"(\d{1,12})");
  const std::regex powers(R"(2\^([1-3]?\d)(?:\.\.2\^([1-3]?\d))?)");
  std::set<std::size_t> sizes;
  for (const std::string& word : words) {
    std::smatch match;
    if (std::regex_match(word, number)) {
      sizes.insert(std::stoull(word));
    } else if (std::regex_match(word, match, powers)) {
      const int first = std::stoi(match[1]);
      const int last = match[2].matched ? std::stoi(match[2]) : first;
      if (last < first) throw CLI::ValidationError("--sizes", word + " runs backwards");
      for (int power = first; power <= last; ++power) sizes.insert(std::size_t{1} << power);
    } else {
      throw CLI::ValidationError("--sizes", word + " is not like 1000, 2^20 or 2^10..2^30");
    }
  }
  // Some suites fill and compare arrays by the word.
  if (std::ranges::any_of(sizes, [](std::size_t size) { return size == 0 || size % 4 != 0; })) {
    throw CLI::ValidationError("--sizes", "each must be a positive multiple of 4");
  }
  return {sizes.begin(), sizes.end()};
}

bool are_all_cpus(const std::vector<std::string>& names) {
  const auto is_cpu = [](const upsweep::Device& device) { return !device.info().is_gpu; };
  if (names.empty()) return is_cpu(upsweep::Device());
  return std::ranges::all_of(names, [&](const std::string& name) { return is_cpu(upsweep::Device(name)); });
}

void choose_cases(Options& options, const std::vector<std::size_t>& sizes, const std::string& filter,
                  std::size_t ordering_bytes) try {
  const std::regex pattern(filter);
  const std::size_t bytes = options.settings.bytes;
  for (const Case& benchmark : sizes.empty() ? all_cases(bytes, ordering_bytes) : cases_of_sizes(sizes)) {
    if (!std::regex_search(benchmark.base, pattern)) continue;
    if (benchmark.task.count * benchmark.task.field_bytes() <= bytes) {
      options.cases.push_back(benchmark);
    } else {
      options.too_large.push_back(benchmark.name());
    }
  }
  if (options.cases.empty())
    throw CLI::ValidationError("--filter", "no case matches; --list names those that fit in --bytes");
} catch (const std::regex_error& error) {
  throw CLI::ValidationError("--filter", std::string("not a regular expression: ") + error.what());
}

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  Options options;
  Settings& settings = options.settings;
  std::string filter;
  std::vector<std::string> size_words;

  CLI::App app("Times Upsweep beside its peers and a plain copy, and checks every result.", "upsweep-bench");
  app.add_option("--device", options.devices,
                 "A device, such as cuda or opencl:1. Repeat it to compare several. Default: UPSWEEP_BACKEND's");
  app.add_option("--filter", filter, "Run the cases whose names contain a match of this")->type_name("REGEX");
  app.add_flag("--list", options.list, "Print the names of the cases, and run nothing");
  app.add_option(
         "--bytes", settings.bytes,
         "The size of the input, and the end of the sweeps. With --sizes, the most that an input or output may take. "
         "Default: 1GiB (256MiB for order/ on a CPU), or 4 bytes an item of the largest size if that is more")
      ->transform(CLI::AsSizeValue(true))
      ->check(CLI::Range(std::size_t{1} << 12, kMostBytes))
      ->option_text("SIZE");
  app.add_option("--sizes", size_words, "Run each case on these numbers of items, such as 1000,2^20 or 2^10..2^30")
      ->delimiter(',')
      ->option_text("LIST");
  app.add_flag("--summary", options.summary,
               "End with the distances from the limit, the losses and the mean lead. --sizes implies it");
  app.add_option_function<int>(
         "--window", [&](int microseconds) { settings.window = microseconds * 1e-6; },
         "How long a short call is repeated for in one timing. Default: 2500")
      ->check(CLI::Range(1, 1000000))
      ->option_text("MICROSECONDS");
  app.add_option("--repeats", settings.repeats,
                 "Timings of each contender, of which the median counts. Default: 11. A slow call gets at most 3")
      ->check(CLI::Range(1, 100000))
      ->option_text("COUNT");
  app.add_option("--json", options.json_path, "Also write the results to this file")->type_name("FILE");
  app.add_flag_callback("--no-check", [&] { settings.check = false; }, "Do not check the results");
  app.add_flag_callback("--no-peers", [&] { settings.peers = false; }, "Time only Upsweep and the copy");

  try {
    app.parse(argc, argv);
    settings.bytes -= settings.bytes % 16;
    const std::vector<std::size_t> sizes = parse_sizes(size_words);
    if (!sizes.empty()) {
      options.summary = true;
      if (app.count("--bytes") == 0) settings.bytes = std::max(settings.bytes, sizes.back() * sizeof(float));
    }
    const bool is_brief = app.count("--bytes") == 0 && are_all_cpus(options.devices);
    choose_cases(options, sizes, filter, is_brief ? kOrderingBytesOnCpu : settings.bytes);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  return options;
}

}  // namespace bench
