// Runs the three whole jobs on small inputs, and checks each against its serial twin. Every device prints the same
// digests.

#include <fmt/core.h>

#include "../job.hpp"
#include "graph.hpp"
#include "particles.hpp"
#include "results.hpp"
#include "table.hpp"

namespace {

int check(const char* name, const up::Queue& q, const auto& shape) {
  const auto input = make_input(q, shape);
  const auto result = job::downloaded(q, run(q, shape, input));
  const bool is_right = agree(result, run_serially(shape, job::downloaded(q, input)));
  return job::report(fmt::format("{} with digest {:016x}", name, job::digest_of(result)).c_str(), q, is_right);
}

}  // namespace

int main() try {
  const up::Queue q;
  int status = check("table", q, job::table::Shape{});
  status |= check("graph", q, job::graph::Shape{});
  status |= check("particles", q, job::particles::Shape{});
  return status;
} catch (const up::Error& error) {
  return job::report(error);
}
