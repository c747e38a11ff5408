// Finding and starting the C compiler, in the surroundings that a host program may give it.

#include "cpu/native/compiler.hpp"

#include <sys/stat.h>

#include <csignal>
#include <upsweep/cpu.hpp>

#include "cpu/native/build_folder.hpp"
#include "native_support.hpp"

namespace upsweep::cpu {
namespace {

using Compilers = NativeTest;

testing::AssertionResult is_refused_for(const std::string& words) {
  const CompilerInfo info = check_compiler();
  if (info.path.empty() && info.reason.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the compiler is '" << info.path << "', and the reason '" << info.reason << "'";
}

TEST_F(Compilers, WorkAndLeaveNoFiles) {
  EXPECT_EQ(check_compiler().reason, "");
  EXPECT_TRUE(fs::is_empty(temporary()));
}

TEST_F(Compilers, CanBeSwitchedOff) {
  for (const char* off : {"off", " OFF ", "Off\n", "0", "no"}) {
    set("UPSWEEP_CPU_COMPILER", off);
    EXPECT_TRUE(is_refused_for("UPSWEEP_CPU_COMPILER is off")) << off;
  }
}

TEST_F(Compilers, AreNamedByAPathThatIsNeverACommand) {
  const fs::path path = use_script(R"(exec cc "$@")", "my cc; $(false)");
  EXPECT_EQ(check_compiler().path, path);
  set("UPSWEEP_CPU_COMPILER", "cc -O0");
  EXPECT_TRUE(is_refused_for(R"("cc -O0", which is no program)"));
}

TEST_F(Compilers, AreNotTakenFromTheWorkingFolder) {
  use_script("exit 0", "cc");
  set("UPSWEEP_CPU_COMPILER", "");
  set("PATH", ":.:" + fs::relative(folder()).string());
  EXPECT_TRUE(is_refused_for("no cc, gcc or clang"));
  set("PATH", folder());
  EXPECT_EQ(Compiler().path(), folder() / "cc");
}

TEST_F(Compilers, ThatFailSayWhy) {
  use_script("echo no licence >&2; exit 1");
  EXPECT_TRUE(is_refused_for("failed: no licence"));
  use_script("exit 0");
  EXPECT_TRUE(is_refused_for("the compiler's output"));
  use_script("echo nonsense > kernel.so");
  EXPECT_TRUE(is_refused_for("cannot load"));
  use_script(R"(exec cc "$@" -fvisibility=hidden)");
  EXPECT_TRUE(is_refused_for("exports no function"));
  use_script(R"(exec cc "$@" -ffast-math)");
  EXPECT_TRUE(is_refused_for("IEEE 754"));
  EXPECT_TRUE(fs::is_empty(temporary()));
}

TEST_F(Compilers, ThatHangAreKilled) {
  const fs::path path = use_script("sleep 1000");
  EXPECT_THROW(BuildFolder().run({path}, std::chrono::milliseconds(20)), Error);
}

TEST_F(Compilers, NeedNoExitStatus) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(check_compiler().reason, "");
  use_script(R"(cc "$@"; echo the linker was killed; exit 1)");
  EXPECT_TRUE(is_refused_for("the linker was killed"));
  std::signal(SIGCHLD, before);
}

TEST_F(Compilers, AreGivenUpWhereTmpdirIsUnusable) {
  set("TMPDIR", folder() / "missing");
  EXPECT_TRUE(is_refused_for("TMPDIR names: No such file or directory"));
  set("TMPDIR", "/dev/null");
  EXPECT_TRUE(is_refused_for("TMPDIR names: Not a directory"));
  set("TMPDIR", "/proc");
  EXPECT_TRUE(is_refused_for("cannot make a folder in /proc (TMPDIR"));
}

TEST_F(Compilers, AreGivenUpWhereFilesCannotGrowOrBeOpened) {
  EXPECT_TRUE(under_limit(RLIMIT_FSIZE, 10, [] { return is_refused_for("cannot write a temporary file"); }));
  EXPECT_TRUE(under_limit(RLIMIT_NOFILE, 0, [] { return is_refused_for("cannot open a temporary folder"); }));
  EXPECT_TRUE(fs::is_empty(temporary()));
}

TEST_F(Compilers, RunWhereNobodyElseCanWrite) {
  const mode_t before = umask(0);
  use_script(R"sh(stat -c %a . "$TMPDIR" | tr '\n' ' '; exit 1)sh");
  EXPECT_TRUE(is_refused_for("failed: 700 700"));
  umask(before);
}

TEST_F(Compilers, ArePartOfTheKey) {
  use_script("exit 0");
  const std::string key = Compiler().key("source");
  EXPECT_EQ(Compiler().key("source"), key);
  EXPECT_NE(Compiler().key("other source"), key);
  use_script("exit 0  # a newer version");
  EXPECT_NE(Compiler().key("source"), key);
}

}  // namespace
}  // namespace upsweep::cpu
