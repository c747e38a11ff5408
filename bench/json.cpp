#include "json.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "lineup.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

const char* name_of(Role role) {
  if (role == Role::ours) return "ours";
  if (role == Role::launch) return "launch";
  return role == Role::peer ? "peer" : "copy";
}

Json describe(const Measurement& measurement) {
  Json json = {{"name", measurement.name},
               {"role", name_of(measurement.role)},
               {"devices", measurement.devices},
               {"bytes_moved", measurement.bytes},
               {"seconds", measurement.median()},
               {"bytes_per_second", measurement.bandwidth()},
               {"calls_per_timing", measurement.calls},
               {"timings", measurement.seconds},
               {"check", measurement.checked ? "right" : "unchecked"}};
  if (measurement.wrong()) {
    json["check"] = "wrong";
    json["difference"] = measurement.difference;
  }
  return json;
}

Json describe(const Comparison& comparison) {
  Json peers = Json::object();
  for (const Comparison::Peer& peer : comparison.peers) peers[peer.name] = peer.ratio;
  return {{"device", comparison.device()},
          {"copy", or_null(comparison.to_copy)},
          {"plain", or_null(comparison.to_plain)},
          {"first_device", or_null(comparison.to_first_device)},
          {"peers", peers}};
}

Json describe(const Outcome& outcome) {
  Json json = {{"name", outcome.benchmark.name()},
               {"base", outcome.benchmark.base},
               {"clock", outcome.benchmark.task.clock == Clock::host ? "host" : "device"},
               {"width", outcome.benchmark.task.width},
               {"items", outcome.benchmark.task.count},
               {"item_bytes", outcome.benchmark.task.item_bytes()},
               {"contenders", Json::array()},
               {"ratios", Json::array()}};
  for (const Measurement& measurement : outcome.measurements) json["contenders"].push_back(describe(measurement));
  for (const Comparison& comparison : outcome.comparisons) json["ratios"].push_back(describe(comparison));
  if (!outcome.error.empty()) json["error"] = outcome.error;
  return json;
}

}  // namespace

void write_json(std::ostream& stream, const std::vector<upsweep::Device>& devices, const Settings& settings,
                const std::vector<Outcome>& outcomes) {
  Json json = {{"version", upsweep::version()}, {"bytes", settings.bytes},  {"repeats", settings.repeats},
               {"peers", describe_peers()},     {"devices", Json::array()}, {"cases", Json::array()}};
  for (const upsweep::Device& device : devices)
    json["devices"].push_back({{"id", device.id()}, {"name", device.name()}});
  for (const Outcome& outcome : outcomes) json["cases"].push_back(describe(outcome));
  stream << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace bench
