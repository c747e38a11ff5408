// Bins particles into the cells of a grid, by a counting sort. The order within a cell is not defined.

#include <algorithm>

#include "job.hpp"

namespace {

struct Particle {
  float x;
  float y;
  int id;

  bool operator==(const Particle&) const = default;
};
UPSWEEP_STRUCT(Particle, x, y, id);

constexpr unsigned kSide = 32;
constexpr unsigned kCells = kSide * kSide;

bool is_binned(const std::vector<Particle>& particles, std::vector<Particle> binned, const std::vector<int>& starts) {
  std::vector<std::vector<Particle>> cells(kCells);
  for (const Particle& p : particles) {
    cells[static_cast<unsigned>(p.y * kSide) * kSide + static_cast<unsigned>(p.x * kSide)].push_back(p);
  }
  int start = 0;
  for (unsigned c = 0; c < kCells; ++c) {
    const auto first = binned.begin() + start;
    if (starts[c] != start || !std::is_permutation(cells[c].begin(), cells[c].end(), first)) return false;
    start += static_cast<int>(cells[c].size());
  }
  return starts.back() == start;
}

}  // namespace

int main() try {
  std::vector<Particle> host(10'000);
  for (int id = 0; Particle& p : host) p = {job::random(1.F), job::random(1.F), id++};

  const up::Queue q;
  const auto particles = q.upload(host);
  const auto binned = q.allocate<Particle>(particles.size());
  const auto ranks = q.allocate<int>(particles.size());
  const auto counts = q.allocate<int>(kCells);
  const auto starts = q.allocate<int>(kCells + 1);

  const auto cell_of = [](auto p) { return up::cast<int>(p.y * kSide) * kSide + up::cast<int>(p.x * kSide); };
  up::fill(q, counts, 0);
  up::map(q, particles, ranks, [&](auto p) { return up::atomic_add(counts, cell_of(p), 1); });
  up::exclusive_scan(q, counts, starts);
  up::for_each(q, up::zip(particles, ranks),
               [&](auto p, auto rank) { up::store(binned, starts[cell_of(p)] + rank, p); });

  return job::report("particle binning", q, is_binned(host, q.download(binned), q.download(starts)));
} catch (const up::Error& error) {
  return job::report(error);
}
