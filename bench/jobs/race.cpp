// Times each job from its input on the device to its result there, with its allocations. Upsweep and its peer take
// turns: Thrust on CUDA, and the serial code on the CPU.

#include "jobs/race.hpp"

#include <fmt/core.h>

#include <chrono>
#include <optional>

#include "median.hpp"
#include "whole/graph.hpp"
#include "whole/particles.hpp"
#include "whole/results.hpp"
#include "whole/table.hpp"

namespace bench {
namespace {

namespace up = upsweep;

double milliseconds_of(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

template <class Shape>
class Contest {
 public:
  Contest(std::string name, const Shape& shape, const up::Queue& q)
      : name_(std::move(name)),
        shape_(shape),
        input_(job::downloaded(q, make_input(q, shape))),
        serial_(serial_peer(shape, input_)),
        serial_time_(milliseconds_of(serial_.run)),
        expected_(serial_.result()) {}

  /// Returns whether the results are right, and the digest is that of the devices before.
  bool run_on(const up::Queue& q, int repeats) {
    const auto input = job::copied<up::Buffer>(input_, [&](const auto& array) { return q.upload(array); });
    decltype(run(q, shape_, input)) output;
    const auto ours = [&] {
      output = {};
      output = run(q, shape_, input);
      q.finish();
    };
    const auto [peer_name, peer] = peer_on(q.device());

    std::vector<double> our_times;
    std::vector<double> peer_times;
    for (int turn = -1; turn < repeats; ++turn) {
      const double our_time = milliseconds_of(ours);
      const double peer_time = peer.run ? milliseconds_of(peer.run) : serial_time_;
      if (turn < 0) continue;  // it compiles, and fills the pools
      our_times.push_back(our_time);
      peer_times.push_back(peer_time);
    }

    const Result result = job::downloaded(q, output);
    const job::U64 digest = job::digest_of(result);
    if (!digest_) digest_ = digest;
    const char* verdict = digest == digest_ ? "right" : "ANOTHER DIGEST";
    if (peer.run && !agree(peer.result(), expected_)) verdict = "PEER WRONG";
    if (!agree(result, expected_)) verdict = "WRONG";
    fmt::print("{:<10} {:<9} {:9.3f} ms  {:<11} {:9.3f} ms  {:7.2f}x  digest {:016x}  {}\n", name_, q.device().id(),
               median(our_times), peer_name, median(peer_times), median(peer_times) / median(our_times), digest,
               verdict);
    return verdict == std::string("right");
  }

 private:
  using Input = decltype(job::downloaded(up::Queue(), make_input(up::Queue(), Shape())));
  using Result = decltype(serial_peer(Shape(), Input()).result());

  /// Where there is none, the serial code's one run stands in.
  std::pair<const char*, Peer<Result>> peer_on(const up::Device& device) const {
#ifdef BENCH_HAS_THRUST
    if (device.id() == "cuda:0") return {"Thrust", thrust_peer(shape_, input_)};
#endif
    if (device.id().starts_with("cpu")) return {"serial", serial_};
    return {"serial once", {}};
  }

  std::string name_;
  Shape shape_;
  Input input_;
  Peer<Result> serial_;
  double serial_time_;
  Result expected_;
  std::optional<job::U64> digest_;
};

}  // namespace

bool run(const Race& race) {
  std::vector<up::Queue> queues;
  for (const std::string& name : race.devices) {
    const up::Device device = queues.emplace_back(up::Device(name)).device();
    fmt::print("{} is {}\n", device.id(), device.name());
  }
  bool is_right = true;
  const auto run_if_chosen = [&](const std::string& name, const auto& shape) {
    if (std::ranges::count(race.jobs, name) == 0) return;
    Contest chosen(name, shape, queues.front());
    for (const up::Queue& q : queues) is_right &= chosen.run_on(q, race.repeats);
  };
  run_if_chosen("table", race.table);
  run_if_chosen("graph", race.graph);
  run_if_chosen("particles", race.particles);
  return is_right;
}

}  // namespace bench
