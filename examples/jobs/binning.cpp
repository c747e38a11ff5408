// Sorts particles into the cells of a grid, and finds where each cell starts and what it weighs.

#include "job.hpp"

namespace {

struct Particle {
  float x;
  float y;
  float mass;

  bool operator==(const Particle&) const = default;
};
UPSWEEP_STRUCT(Particle, x, y, mass);

constexpr unsigned kSide = 32;
constexpr unsigned kCells = kSide * kSide;

struct Grid {
  std::vector<Particle> binned;
  std::vector<int> starts = {0};
  std::vector<float> masses;

  bool operator==(const Grid&) const = default;
};

Grid on_the_host(const std::vector<Particle>& particles) {
  std::vector<std::vector<Particle>> cells(kCells);
  for (const Particle& p : particles) {
    cells[static_cast<unsigned>(p.y * kSide) * kSide + static_cast<unsigned>(p.x * kSide)].push_back(p);
  }
  Grid grid;
  for (const std::vector<Particle>& cell : cells) {
    double mass = 0;  // it holds these sums exactly
    for (const Particle& p : cell) mass += p.mass;
    grid.masses.push_back(static_cast<float>(mass));
    grid.binned.insert(grid.binned.end(), cell.begin(), cell.end());
    grid.starts.push_back(static_cast<int>(grid.binned.size()));
  }
  return grid;
}

}  // namespace

int main() try {
  std::vector<Particle> host(10'000);
  for (Particle& p : host) p = {job::random(1.F), job::random(1.F), job::random(1.F)};

  const up::Queue q;
  const auto particles = q.upload(host);
  const auto counts = q.allocate<int>(kCells);
  const auto starts = q.allocate<int>(kCells + 1);
  const auto masses = q.allocate<float>(kCells);

  const auto cell_of = [](auto p) { return up::cast<int>(p.y * kSide) * kSide + up::cast<int>(p.x * kSide); };
  const auto cells = up::transform(particles, cell_of);
  up::histogram(q, cells, counts);
  up::exclusive_scan(q, counts, starts);
  up::reduce(q, up::by_index(up::transform(particles, [](auto p) { return p.mass; }), cells), masses, up::exact_sum);
  up::sort(q, particles, particles, cell_of);

  const Grid grid{q.download(particles), q.download(starts), q.download(masses)};
  return job::report("particle binning", q, grid == on_the_host(host));
} catch (const up::Error& error) {
  return job::report(error);
}
