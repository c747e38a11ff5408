// upsweep-accuracy: measures the worst error of the maths functions on the device that UPSWEEP_BACKEND names.

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "cases.hpp"

namespace accuracy {
namespace {

constexpr const char* kUsage = R"(Usage: upsweep-accuracy float|double BATCHES [FUNCTION...]
       upsweep-accuracy float positive|negative [FUNCTION...]

Tries that many batches of 65,536 seeded arguments, or every float of one sign. Fails if an error reaches its bound,
which for most functions is 2 ulp.
)";

constexpr std::size_t kBatch = 65'536;

template <class T>
struct Worst {
  const Function<T>* function;
  double error = 0;
  T x = 0;
  T y = 0;

  void note(T got, T at_x, T at_y) {
    const double here = function->error_of(got, at_x, at_y);
    if (here > error) *this = {function, here, at_x, at_y};
  }
};

/// Gives the exit status.
template <class T>
int report(const std::vector<Worst<T>>& all) {
  for (const auto& [function, error, x, y] : all) {
    std::printf("%-18s %.3f ulp at %a", std::string(function->name).c_str(), error, x);
    std::printf(function->pairing == Pairing::none ? "\n" : ", %a\n", y);
  }
  return std::ranges::all_of(all, [](const Worst<T>& worst) { return worst.error < worst.function->bound; }) ? 0 : 1;
}

template <class T, class MakeBatch>
int measure(const std::vector<std::string>& names, std::size_t batches, MakeBatch make_batch) {
  std::vector<Worst<T>> all;
  for (const auto& function : functions<T>()) {
    if (names.empty() || std::ranges::count(names, function.name) > 0) all.push_back({&function});
  }
  if (all.size() < names.size()) return 2;

  const upsweep::Queue q;
  const auto results = q.allocate<T>(kBatch);
  std::vector<T> got(kBatch);
  for (const bool are_alike : {false, true}) {
    const auto is_due = [&](const Worst<T>& worst) { return (worst.function->pairing == Pairing::alike) == are_alike; };
    for (std::size_t batch = 0; batch < batches && std::ranges::any_of(all, is_due); ++batch) {
      const auto [x, y] = make_batch(batch, are_alike ? Pairing::alike : Pairing::power);
      const auto arguments = upsweep::zip(q.upload(x), q.upload(y));
      for (Worst<T>& worst : all) {
        if (!is_due(worst)) continue;
        upsweep::map(q, arguments, results, worst.function->traced);
        q.read(results, got);
        for (std::size_t i = 0; i < kBatch; ++i) worst.note(got[i], x[i], y[i]);
      }
    }
  }
  return report(all);
}

Arguments<float> floats_from(std::size_t first_bits) {
  Arguments<float> arguments{std::vector<float>(kBatch), std::vector<float>(kBatch, 3)};
  for (float& x : arguments.x) x = std::bit_cast<float>(static_cast<std::uint32_t>(first_bits++));
  return arguments;
}

/// Gives 2 for a bad command line.
int run(const std::vector<std::string>& words) {
  if (words.size() < 2) return 2;
  const std::vector<std::string> names(words.begin() + 2, words.end());
  if (words[0] == "float" && (words[1] == "positive" || words[1] == "negative")) {
    constexpr std::size_t kSignBit = std::size_t{1} << 31;
    const std::size_t first = words[1] == "positive" ? 0 : kSignBit;
    return measure<float>(names, kSignBit / kBatch,
                          [&](std::size_t i, Pairing) { return floats_from(first + i * kBatch); });
  }
  const long batches = std::strtol(words[1].c_str(), nullptr, 10);
  const auto sample = [&]<class T>(T) {
    return measure<T>(names, static_cast<std::size_t>(batches),
                      [](std::size_t i, Pairing pairing) { return random_arguments<T>(kBatch, i, pairing); });
  };
  if (batches > 0 && words[0] == "float") return sample(float{});
  if (batches > 0 && words[0] == "double") return sample(double{});
  return 2;
}

}  // namespace
}  // namespace accuracy

int main(int argc, char** argv) {
  try {
    const int status = accuracy::run({argv + 1, argv + argc});
    if (status == 2) std::fputs(accuracy::kUsage, stderr);
    return status;
  } catch (const upsweep::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
