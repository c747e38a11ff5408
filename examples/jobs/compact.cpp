// Stream compaction: drops the particles that are spent or have left the unit disc, and keeps the rest in order.

#include "job.hpp"

namespace {

struct Particle {
  float x;
  float y;
  bool spent;
  std::uint64_t id;

  bool operator==(const Particle&) const = default;
};
UPSWEEP_STRUCT(Particle, x, y, spent, id);

}  // namespace

int main() try {
  std::vector<Particle> host(20'000);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = {job::random(1.F), job::random(1.F), job::random(5) == 0, i};

  const up::Queue q;
  const auto particles = q.upload(host);
  const auto survivors = q.allocate<Particle>(particles.size());

  const auto count = up::copy_if(q, particles, survivors, [](auto p) { return !p.spent && p.x * p.x + p.y * p.y < 1; });

  std::erase_if(host, [](const Particle& p) { return p.spent || p.x * p.x + p.y * p.y >= 1; });
  return job::report("particle compaction", q, q.download(survivors.slice(0, count.get())) == host);
} catch (const up::Error& error) {
  return job::report(error);
}
