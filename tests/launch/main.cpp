// Usage: PROGRAM BACKEND [GoogleTest's options]. Exits with 77, for a skip, if the backend has no device.

#include <cstdio>

#include "support/harness.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc != 2) {
    std::fprintf(stderr, "Usage: %s BACKEND [GoogleTest's options]\n", argv[0]);
    return 2;
  }
  try {
    conformance::register_tests({up::Device(argv[1]).info()}, false);
  } catch (const up::Error& error) {
    std::puts(error.what());
    return error.code() == up::Errc::no_device ? 77 : 1;
  }
  const int status = RUN_ALL_TESTS();
  // A filter that matches nothing has checked nothing.
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}
