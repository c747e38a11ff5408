// UPSWEEP_BACKEND, UPSWEEP_LOG and UPSWEEP_SYNC.

#include <cctype>
#include <string>
#include <vector>

#include "support/child.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

std::string backend_of(const up::Queue& q) { return q.device().id().substr(0, q.device().id().find(':')); }

std::string shouted(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

DEVICE_TEST(Environment, ADeviceHasManySpellings) {
  const std::string id = q.device().id();
  const std::string absent = backend_of(q) + ":999";
  const std::vector<std::string> names = {shouted(id), " " + id + " ", id + ",cpu", absent + " , " + id};
  for (const std::string& name : names) EXPECT_EQ(up::Device(name).id(), id) << name;
  EXPECT_TRUE(up::Device(backend_of(q)).id().starts_with(backend_of(q)));
  EXPECT_TRUE(up::Device("OpenMP") == up::Device("cpu"));
}

TEST(BackendNames, ThatAreMisspeltAreRefused) {
  for (const char* name : {"cdua", "cpu:x", "cpu:", "cpu:-1", "cpu:0:0", "cpu cuda", "cpu,cdua"}) {
    EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"opencl"}, [&] { return up::Device(name); })) << name;
  }
}

TEST(BackendNames, ThatCannotStartAreNotReplaced) {
  EXPECT_TRUE(fails_with(up::Errc::no_device, {"cpu"}, [] { return up::Device("cpu:999"); }));
  EXPECT_TRUE(fails_with(up::Errc::no_device, {"hip"}, [] { return up::Device("rocm:999"); }));
  for (const up::BackendInfo& backend : up::backends()) {
    EXPECT_NE(backend.devices.empty(), backend.reason.empty()) << backend.name;
    if (!backend.devices.empty()) continue;
    EXPECT_TRUE(
        fails_with(up::Errc::no_device, {backend.name, backend.reason}, [&] { return up::Device(backend.name); }));
  }
}

CHILD_PROGRAM(expect_device) { EXPECT_EQ(up::Queue().device().id(), argument); }

CHILD_PROGRAM(expect_misspelt) {
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"UPSWEEP_BACKEND", argument}, [] { return up::Queue(); }));
}

CHILD_PROGRAM(expect_no_device) {
  EXPECT_TRUE(fails_with(up::Errc::no_device, {argument}, [] { return up::Queue(); }));
}

DEVICE_TEST(Environment, BackendChoosesTheDevice) {
  const std::string id = q.device().id();
  const std::string absent = backend_of(q) + ":999";
  EXPECT_TRUE(Child(q, "expect_device", {{"UPSWEEP_BACKEND", " " + absent + ", " + shouted(id)}}, id).succeeds());
  EXPECT_TRUE(Child(q, "expect_misspelt", {{"UPSWEEP_BACKEND", "cdua"}}, "cdua").succeeds());
  EXPECT_TRUE(Child(q, "expect_no_device", {{"UPSWEEP_BACKEND", absent}}, backend_of(q)).succeeds());
}

CHILD_PROGRAM(work_once) { EXPECT_TRUE(does_ordinary_work(up::Queue())); }

DEVICE_TEST(Environment, NothingIsPrintedUnasked) {
  Child child(q, "work_once");
  EXPECT_TRUE(child.succeeds());
  EXPECT_EQ(child.output(), "");
}

DEVICE_TEST(Environment, LogNamesTheDeviceAndTheWork) {
  Child child(q, "work_once", {{"UPSWEEP_LOG", "1"}});
  EXPECT_TRUE(child.succeeds());
  for (const std::string& word : std::vector<std::string>{q.device().id(), "map", "inclusive_scan", "reduce"}) {
    EXPECT_TRUE(child.output().find(word) != std::string::npos) << "no '" << word << "' in:\n" << child.output();
  }
}

CHILD_PROGRAM(reduce_parts) {
  const up::Queue q;
  up::reduce(q, up::by_offsets(up::iota<int>(700), q.upload({0, 1, 5, 700})), q.allocate<int>(3));
  up::reduce(q, up::rows(up::iota<int>(600), 100), q.allocate<int>(6));
}

DEVICE_TEST(Environment, LogCountsTheItemsOfAllSegments) {
  Child child(q, "reduce_parts", {{"UPSWEEP_LOG", "1"}});
  EXPECT_TRUE(child.succeeds());
  for (const char* sizes : {" 700 inputs and 3 outputs", " 600 inputs and 6 outputs"})
    EXPECT_NE(child.output().find(sizes), std::string::npos) << child.output();
}

CHILD_PROGRAM(expect_error_from) {
  const up::Queue q;
  const auto x = q.upload({1, 2, 3});
  const auto call = [&] { up::for_each(q, 1, [&](auto i) { up::store(x, i + 3, 0); }); };
  if (argument == "call") {
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"for_each"}, call));
  } else {
    call();
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {}, [&] { q.finish(); }));
  }
  q.finish();
}

DEVICE_TEST(Environment, SyncMovesAnErrorFromTheWaitToTheCall) {
  EXPECT_TRUE(Child(q, "expect_error_from", {}, "wait").succeeds());
  EXPECT_TRUE(Child(q, "expect_error_from", {{"UPSWEEP_SYNC", "0"}}, "wait").succeeds());
  EXPECT_TRUE(Child(q, "expect_error_from", {{"UPSWEEP_SYNC", "1"}}, "call").succeeds());
}

}  // namespace
}  // namespace conformance
