// Loads the library as an interpreter or a plugin's host would. This program does not link it.

#include <dlfcn.h>
#include <gtest/gtest.h>

namespace {

TEST(Loading, TheLibraryOpensAtRunTime) {
  void* const library = dlopen(LIBRARY, RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();  // NOLINT(concurrency-mt-unsafe): there is one thread
  EXPECT_NE(dlsym(library, "upsweep_last_error"), nullptr);
}

}  // namespace
