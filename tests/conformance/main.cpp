// upsweep-conformance: checks each device against the library's contract, through the public API alone.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "support/child.hpp"
#include "support/harness.hpp"
#include "support/report.hpp"

namespace {

constexpr const char* kUsage = R"(Usage: upsweep-conformance [--full] [GoogleTest's options]

Tests every device, or the one that UPSWEEP_BACKEND names.

  --full                    Add the sizes past 2^32, which need 9 GiB of device memory, the long repeats,
                            and every shape of segments in every form.
  --gtest_filter='Smoke.*'  Run only two dozen small kernels, as a simulator needs.
  --gtest_random_seed=N     Try other random expressions.
)";

std::vector<up::DeviceInfo> chosen_devices() {
  const char* named = std::getenv("UPSWEEP_BACKEND");
  if (named == nullptr || *named == '\0') return up::devices();
  return {up::Device().info()};
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> given(argv + 1, argv + argc);
  if (given.size() == 3 && given[0] == "--child") return conformance::run_program(given[1], given[2]);
  if (given.size() == 1 && (given[0] == "--help" || given[0] == "-h")) {
    std::fputs(kUsage, stdout);
    return 0;
  }

  testing::InitGoogleTest(&argc, argv);
  const bool full = argc == 2 && std::string(argv[1]) == "--full";
  if (argc > 1 && !full) {
    std::fputs(kUsage, stderr);
    return 2;
  }

  std::vector<up::DeviceInfo> devices;
  try {
    devices = chosen_devices();
  } catch (const up::Error& error) {
    conformance::print_report({}, error.what());
    return 1;
  }
  conformance::register_tests(devices, full);
  const int status = RUN_ALL_TESTS();
  if (testing::GTEST_FLAG(list_tests)) return status;

  conformance::print_report(devices, "");
  // A filter that matches nothing has checked nothing.
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}
