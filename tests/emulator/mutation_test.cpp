// Breaks the kernels on purpose, to show that the emulator would notice.

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "emulator.hpp"
#include "gpu/source.hpp"

namespace upsweep::test {
namespace {

constexpr std::string_view kScan = "scan_single_pass.h";
/// A mutant that does not compile throws instead, which no death test accepts.
constexpr auto kAnyDiagnosis = "wrong bits|divergent barrier|deadlock|livelock|ERROR: AddressSanitizer|runtime error";

/// Where the text occurs in a kernel file. Throws if the kernel no longer has it.
std::vector<std::size_t> places_of(std::string_view file, std::string_view anchor) {
  const std::string_view text = gpu::kernel_file(file);
  std::vector<std::size_t> places;
  for (auto at = text.find(anchor); at != std::string_view::npos; at = text.find(anchor, at + 1)) places.push_back(at);
  if (places.empty()) throw std::logic_error(fmt::format("{} no longer has \"{}\"; update this test", file, anchor));
  return places;
}

class MutationDeathTest : public WithLanes {
 protected:
  /// A GPU whose kernels have `replacement` for one occurrence of `anchor`.
  static Model mutant(std::string_view file, std::string_view anchor, std::string_view replacement,
                      std::size_t occurrence = 0) {
    Model model = small_gpu(lanes(), 4, 1);
    model.tuning.stages = 2;  // with more, one of the barriers is never reached
    model.mutate = [=, place = places_of(file, anchor).at(occurrence)](std::string& source) {
      const std::size_t start = source.find(gpu::kernel_file(file));
      if (start == std::string::npos) throw std::logic_error(fmt::format("the kernel does not use {}", file));
      source.replace(start + place, anchor.size(), replacement);
    };
    return model;
  }

  /// With a block for each tile, and with fewer. A wrong result is fatal, as every other finding is.
  template <class T = float>
  static void scan_or_die(Emulator& gpu) {
    for (const std::size_t tiles : {6U, 80U, 80U, 80U}) {
      const auto result = scans_floats<T>(gpu, tiles * 4 * lanes() - 1);
      if (!result) fail_launch(result.message());
    }
  }
};

TEST_P(MutationDeathTest, AHarmlessChangeSurvives) {
  Emulator gpu(mutant(kScan, "sync_block();", "sync_block(); sync_block();"));
  EXPECT_EXIT((scan_or_die(gpu), std::_Exit(0)), testing::ExitedWithCode(0), "");
}

TEST_P(MutationDeathTest, EachBarrierOfTheScanIsNeeded) {
  for (const std::string_view file : {kScan, std::string_view("tickets.h")}) {
    for (std::size_t barrier = 0; barrier < places_of(file, "sync_block();").size(); ++barrier) {
      Emulator gpu(mutant(file, "sync_block();", ";", barrier));
      EXPECT_DEATH(scan_or_die(gpu), kAnyDiagnosis) << file << ", barrier " << barrier;
    }
  }
}

TEST_P(MutationDeathTest, TheBarrierOfTheSpecialisedScanIsNeeded) {
  Model model = specialised(mutant("scan_specialised.h", "sync_block();", ";"));
  model.tuning.stages = 3;
  Emulator gpu(model);
  EXPECT_DEATH(scan_or_die(gpu), kAnyDiagnosis);
}

// This is the fault that real GPUs hide, as they seldom start blocks out of order.
TEST_P(MutationDeathTest, TilesInTheOrderOfBlocksDeadlock) {
  Emulator gpu(mutant(kScan, "fresh = shared->tickets[round % 2];", "fresh = block_index() + round * block_count();"));
  gpu.set({Order::forward, 6});
  scan_or_die(gpu);
  gpu.set({Order::reverse, 3});
  EXPECT_DEATH(scan_or_die(gpu), "deadlock: ");
}

// To trust a double's second word for the tag on its first is to read a value that may arrive after its flag.
TEST_P(MutationDeathTest, EachWordOfATotalNeedsItsOwnTag) {
  Emulator gpu(mutant("tickets.h", "stale |= ", "if (w == 0) stale |= "));
  EXPECT_DEATH(scan_or_die<double>(gpu), "wrong bits");
}

TEST_P(MutationDeathTest, ABarrierThatSomeThreadsSkipIsReported) {
  Emulator gpu(mutant(kScan, "sync_block();", "sync_block();\nif (warp() == 0) sync_block();"));
  EXPECT_DEATH(scan_or_die(gpu), "divergent barrier");
}

TEST_P(MutationDeathTest, AnAccessJustPastSharedMemoryIsReported) {
  Emulator gpu(mutant("stage.h", "c->arena + CONTROL_BYTES", "c->arena + CONTROL_BYTES + 4"));
  EXPECT_DEATH(scan_or_die(gpu), "heap-buffer-overflow");
}

RUN_WITH_EACH_LANE_COUNT(MutationDeathTest);

}  // namespace
}  // namespace upsweep::test
