#include "harness.hpp"

#include <algorithm>
#include <utility>

namespace conformance {
namespace {

struct Declaration {
  const char* suite;
  const char* name;
  Body body;
  const char* file;
  int line;
};

std::vector<Declaration>& declarations() {
  static std::vector<Declaration> all;
  return all;
}

bool full_run = false;

class DeviceTest : public testing::Test {
 public:
  DeviceTest(Body body, std::string device) : body_(body), device_(std::move(device)) {}

 private:
  void TestBody() override {
    const up::Queue q{up::Device(device_)};
    body_(q);
    q.finish();  // an error that the test left behind fails it
  }

  Body body_;
  std::string device_;
};

}  // namespace

bool declare_test(const char* suite, const char* name, Body body, const char* file, int line) noexcept {
  declarations().push_back({suite, name, body, file, line});
  return true;
}

void register_tests(const std::vector<up::DeviceInfo>& devices, bool full) {
  full_run = full;
  for (const up::DeviceInfo& device : devices) {
    std::string suffix = "/" + device.id;
    std::ranges::replace(suffix, ':', '_');  // a colon would split a --gtest_filter
    for (const Declaration& test : declarations()) {
      testing::RegisterTest(test.suite, (test.name + suffix).c_str(), nullptr, device.id.c_str(), test.file, test.line,
                            [body = test.body, id = device.id] { return new DeviceTest(body, id); });
    }
  }
}

bool is_full_run() { return full_run; }

bool is_cpu(const up::Queue& q) { return q.device().id().starts_with("cpu"); }

testing::AssertionResult fails_with(up::Errc code, const std::vector<std::string>& words,
                                    const std::function<void()>& call) {
  try {
    call();
  } catch (const up::Error& error) {
    const std::string message = error.what();
    if (error.code() != code) {
      return testing::AssertionFailure() << "the code is " << static_cast<int>(error.code()) << ", not "
                                         << static_cast<int>(code) << ": " << message;
    }
    for (const std::string& word : words) {
      if (message.find(word) == std::string::npos) {
        return testing::AssertionFailure() << "the message does not say '" << word << "': " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace conformance
