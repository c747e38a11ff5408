#include "lineup.hpp"

#include <map>
#include <optional>

#include "suites/suites.hpp"

namespace bench {

std::vector<Entry> line_up(const std::vector<upsweep::Device>& devices, std::size_t bytes) {
  std::vector<Entry> entries;
  std::map<int, std::vector<upsweep::DeviceInfo>> nvidia_gpus;
  for (const upsweep::Device& device : devices) {
    const upsweep::DeviceInfo& info = device.info();
    entries.push_back({make_upsweep_suite(device), {info}});
    if (info.id.starts_with("cpu")) entries.push_back({make_cpu_suite(bytes), {info}});
#ifdef BENCH_HAS_BOOST_COMPUTE
    if (info.id.starts_with("opencl")) entries.push_back({make_boost_compute_suite(info.name, bytes), {info}});
#endif
#ifdef BENCH_HAS_CUB
    if (const std::optional<int> ordinal = info.is_gpu ? find_nvidia_gpu(info.id, info.name) : std::nullopt) {
      nvidia_gpus[*ordinal].push_back(info);
    }
#endif
  }
#ifdef BENCH_HAS_CUB
  for (const auto& [ordinal, infos] : nvidia_gpus) entries.push_back({make_cub_suite(ordinal, bytes), infos});
#endif
  return entries;
}

std::string describe_peers() {
  std::string peers = "OpenMP";
#ifdef BENCH_HAS_TBB
  peers += ", TBB, std::execution";
#endif
  peers += ", GNU's parallel sorts (" BENCH_CPU_FLAGS ")";
#ifdef BENCH_HAS_VQSORT
  peers += ", vqsort";
#endif
#ifdef BENCH_HAS_BOOST_COMPUTE
  peers += ", Boost.Compute";
#endif
#ifdef BENCH_HAS_CUB
  peers += ", " + describe_cub();
#endif
  return peers;
}

}  // namespace bench
