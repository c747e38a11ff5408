#include "report.hpp"

#include <gtest/gtest.h>

#include <cstdio>
#include <map>
#include <string_view>

namespace conformance {
namespace {

struct Row {
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  std::map<std::string, int> reasons;
};

std::string skip_reason(const testing::TestResult& result) {
  for (int i = 0; i < result.total_part_count(); ++i) {
    if (result.GetTestPartResult(i).skipped()) return result.GetTestPartResult(i).message();
  }
  return {};
}

/// The results of one device's tests or, for an empty id, of the tests that use no device.
Row count_results(std::string_view id) {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  Row row;
  for (int s = 0; s < all.total_test_suite_count(); ++s) {
    const testing::TestSuite& suite = *all.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t) {
      const testing::TestInfo& test = *suite.GetTestInfo(t);
      const testing::TestResult& result = *test.result();
      const bool has_run = result.start_timestamp() != 0;
      if (!has_run || id != (test.value_param() ? test.value_param() : "")) continue;
      if (result.Failed()) {
        ++row.failed;
      } else if (result.Skipped()) {
        ++row.skipped;
        ++row.reasons[skip_reason(result)];
      } else {
        ++row.passed;
      }
    }
  }
  return row;
}

void print_row(const std::string& label, const Row& row, Row& total) {
  std::printf("%-44.44s %6d %6d %7d", label.c_str(), row.passed, row.failed, row.skipped);
  int indent = 2;
  for (const auto& [reason, count] : row.reasons) {
    std::printf("%*s%d: %s\n", indent, "", count, reason.c_str());
    indent = 68;
  }
  if (row.reasons.empty()) std::printf("\n");
  total.passed += row.passed;
  total.failed += row.failed;
  total.skipped += row.skipped;
}

}  // namespace

void print_report(const std::vector<upsweep::DeviceInfo>& devices, const std::string& missing) {
  std::printf("\n%-44s %6s %6s %7s  %s\n", "device", "passed", "failed", "skipped", "why");
  Row total;
  for (const upsweep::DeviceInfo& device : devices) {
    print_row(device.id + " " + device.name, count_results(device.id), total);
  }
  if (!missing.empty()) print_row("(missing)", {.failed = 1, .reasons = {{missing, 1}}}, total);
  if (const Row host = count_results(""); host.passed + host.failed > 0) print_row("(no device needed)", host, total);
  std::printf("\n%d passed, %d failed, %d skipped\n", total.passed, total.failed, total.skipped);
}

}  // namespace conformance
