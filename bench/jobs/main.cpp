#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "jobs/race.hpp"

int main(int argc, char** argv) try {
  bench::Race race;
  CLI::App app("Times the whole jobs of examples/jobs/whole, beside Thrust and serial C++.");
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--device", race.devices, "The devices, whose digests must be one");
  app.add_option("--job", race.jobs, "The jobs")->check(CLI::IsMember(std::vector(race.jobs)));
  app.add_option("--repeats", race.repeats, "Timed runs of each")->check(CLI::PositiveNumber);
  const auto add_count = [&](const char* name, job::U32& count, const char* meaning, job::U32 least, job::U32 most) {
    app.add_option(name, count, meaning)->check(CLI::Range(least, most));
  };
  add_count("--sales", race.table.sales, "Table: rows to filter", 1, 1 << 29);
  add_count("--customers", race.table.customers, "Table: rows to join them to", 1, 1 << 29);
  add_count("--cities", race.table.cities, "Table: groups", job::table::kBest, 1 << 29);
  add_count("--days", race.table.days, "Table: how many of 365 pass the filter", 0, 365);
  add_count("--scale", race.graph.scale, "Graph: the logarithm of the number of vertices", 1, 30);
  add_count("--degree", race.graph.degree, "Graph: the mean degree, which is even", 2, 1 << 20);
  app.add_option("--skew", race.graph.skew, "Graph: R-MAT's a; 0.25 is uniform")->check(CLI::Range(0.25, 0.9));
  add_count("--rounds", race.graph.rounds, "Graph: rounds of PageRank", 1, 1000);
  add_count("--particles", race.particles.particles, "Particles: how many", 1, 1 << 28);
  app.add_option("--density", race.particles.density, "Particles: the mean in a cell")->check(CLI::Range(0.25, 1e3));
  app.add_option("--clustered", race.particles.clustered, "Particles: the share in clouds")->check(CLI::Range(0., 1.));
  app.callback([&] {
    if (race.graph.degree % 2 != 0 || job::U64{race.graph.degree} << race.graph.scale > 1U << 30)
      throw CLI::ValidationError("--degree", "it must be even, and give at most 2^30 arcs");
  });
  CLI11_PARSE(app, argc, argv);

  setenv("UPSWEEP_CPU_COMPILE_AT_ONCE", "1", 0);
  return bench::run(race) ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
