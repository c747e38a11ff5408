// When a kernel gets native code. The tests set its time in the interpreter, so none depends on a clock.

#include "cpu/native/promoter.hpp"
#include "devices/device_state.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iterator>
#include <thread>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "cpu/primitives/primitives.hpp"
#include "native_support.hpp"

namespace upsweep::cpu {
namespace {

using namespace std::chrono_literals;
using ir::kNone;
using ir::Op;

class Host final : public backend::Host {
 public:
  std::string cached_binary(std::string_view key, const std::function<std::string()>& compile) override {
    ++look_ups;
    const std::string name(key);
    return cache.contains(name) ? cache[name] : cache.emplace(name, compile()).first->second;
  }
  void replace_binary(std::string_view key, std::string_view binary) override { cache[std::string(key)] = binary; }
  void count_kernel(bool /*was_compiled*/) override {}
  std::unique_ptr<backend::Memory> allocate_scratch(std::size_t bytes) override {
    return Device("cpu").state().backend().allocate(bytes);
  }
  void log(std::string_view message) override { logged.append(message).append("\n"); }

  std::map<std::string, std::string> cache;
  int look_ups = 0;
  std::string logged;
};

/// The map `out = op(in, in)`.
ir::Program with_itself(Op op) {
  ir::Program program;
  program.slots = {{4, ir::Role::read}, {4, ir::Role::write}};
  const ir::Id item = program.store.add({Op::load, ir::Type::i32, 0});
  const ir::Id result = program.store.add({op, ir::Type::i32, 0, {item, item, kNone}});
  program.store.add({Op::store, ir::Type::i32, 1, {kNone, result, kNone}});
  return program;
}

bool is_native(const Kernel& kernel) { return kernel.promotion.code().store != nullptr; }

void spend(Promoter& promoter, const Kernel& kernel, std::chrono::nanoseconds time) {
  kernel.promotion.nanoseconds += time.count();
  if (promoter.may_promote(kernel)) promoter.promote_if_due(kernel);
}

int map_of_seven(const Kernel& kernel) {
  Host host;
  int in = 7;
  int out = 0;
  const std::array<backend::Binding, 2> buffers = {{{&in, 0, 1}, {&out, 0, 1}}};
  const backend::Launch launch{1, 1, {}, buffers, {}, {}};
  Workers workers(host);
  run_map(kernel, {launch, false, nullptr, kernel.promotion.code()}, workers);
  return out;
}

using Promoters = NativeTest;

TEST_F(Promoters, LookInTheCacheEarlyAndCompileLate) {
  Host host;
  Promoter promoter(host);
  const Kernel kernel(with_itself(Op::multiply));
  promoter.welcome(kernel);
  spend(promoter, kernel, 1ms);
  EXPECT_EQ(host.look_ups, 0);
  for (int call = 0; call < 10; ++call) spend(promoter, kernel, 10ms);
  EXPECT_EQ(host.look_ups, 1);
  EXPECT_FALSE(is_native(kernel));
  spend(promoter, kernel, 1s);
  EXPECT_TRUE(is_native(kernel));
  EXPECT_FALSE(promoter.may_promote(kernel));
  EXPECT_NE(host.logged.find("now runs as native code"), std::string::npos) << host.logged;

  const Kernel again(with_itself(Op::multiply));
  spend(promoter, again, 10ms);
  EXPECT_TRUE(is_native(again));
  EXPECT_EQ(map_of_seven(again), 49);
}

TEST_F(Promoters, KeepKernelsApart) {
  set("UPSWEEP_CPU_COMPILE_AT_ONCE", "1");
  Host host;
  Promoter promoter(host);
  for (const auto& [op, want] : {std::pair(Op::add, 14), {Op::multiply, 49}, {Op::bit_and, 7}}) {
    const Kernel kernel(with_itself(op));
    promoter.welcome(kernel);
    EXPECT_TRUE(is_native(kernel));
    EXPECT_EQ(map_of_seven(kernel), want);
  }
}

TEST_F(Promoters, UnloadCodeWithItsKernel) {
  set("UPSWEEP_CPU_COMPILE_AT_ONCE", "1");
  Host host;
  auto kernel = std::make_unique<Kernel>(with_itself(Op::add));
  Promoter(host).welcome(*kernel);
  const void* const code = reinterpret_cast<void*>(kernel->promotion.code().store);
  Dl_info library{};
  EXPECT_NE(dladdr(code, &library), 0);
  kernel.reset();
  EXPECT_EQ(dladdr(code, &library), 0);
}

TEST_F(Promoters, GiveUpOnAFailingCompilerAndCacheNothing) {
  use_script("echo nonsense > kernel.so");
  Host host;
  Promoter promoter(host);
  const Kernel kernel(with_itself(Op::add));
  spend(promoter, kernel, 1s);
  EXPECT_FALSE(is_native(kernel));
  EXPECT_EQ(map_of_seven(kernel), 14);
  EXPECT_TRUE(host.cache.empty());
  EXPECT_FALSE(promoter.may_promote(Kernel(with_itself(Op::multiply))));
  EXPECT_NE(host.logged.find("stay in the interpreter: cannot load"), std::string::npos) << host.logged;
}

TEST_F(Promoters, CompileAgainWhatIsCachedButDoesNotLoad) {
  Host host;
  Promoter promoter(host);
  spend(promoter, Kernel(with_itself(Op::add)), 1s);
  ASSERT_EQ(host.cache.size(), 1U);
  host.cache.begin()->second = "nonsense";

  const Kernel kernel(with_itself(Op::add));
  spend(promoter, kernel, 10ms);
  EXPECT_FALSE(is_native(kernel));
  spend(promoter, kernel, 1s);
  EXPECT_TRUE(is_native(kernel));

  const Kernel again(with_itself(Op::add));
  spend(promoter, again, 10ms);
  EXPECT_TRUE(is_native(again));
  EXPECT_EQ(map_of_seven(again), 14);
}

TEST_F(Promoters, ThatMustCompileAtOnceReportFailure) {
  set("UPSWEEP_CPU_COMPILE_AT_ONCE", "1");
  Host host;
  const Kernel kernel(with_itself(Op::add));
  use_script("exit 1");
  EXPECT_THROW(Promoter(host).welcome(kernel), Error);
  set("UPSWEEP_CPU_COMPILER", folder() / "missing");
  EXPECT_THROW(Promoter(host).welcome(kernel), Error);
  set("UPSWEEP_CPU_COMPILER", "off");
  Promoter(host).welcome(kernel);
  EXPECT_FALSE(is_native(kernel));
  EXPECT_NE(host.logged.find("only the interpreter runs"), std::string::npos) << host.logged;
}

/// A compiler that reads from a pipe first, so that a test can act while it runs.
class HeldCompilers : public NativeTest {
 protected:
  void SetUp() override {
    NativeTest::SetUp();
    ASSERT_EQ(mkfifo(gate().c_str(), 0600), 0);
    use_script(R"(read -r word < "$here/gate" && exec cc "$@")");
  }

  [[nodiscard]] fs::path gate() const { return folder() / "gate"; }
};

TEST_F(HeldCompilers, StopNoOtherThreadAndNoFork) {
  Host host;
  Promoter promoter(host);
  const Kernel kernel(with_itself(Op::add));
  std::thread compiling([&] { spend(promoter, kernel, 1s); });
  std::ofstream opened(gate());  // returns once the compiler has started
  spend(promoter, kernel, 1s);
  EXPECT_EQ(map_of_seven(kernel), 14);

  const pid_t child = fork();
  if (child == 0) {
    spend(promoter, kernel, 1s);
    _exit(map_of_seven(kernel));
  }
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 14) << status;

  opened << "go\n" << std::flush;
  compiling.join();
  EXPECT_TRUE(is_native(kernel));
}

TEST_F(HeldCompilers, DoNotHoldUpAnExit) {
  const auto exit_while_compiling = [&] {
    Host host;
    Promoter promoter(host);
    const Kernel kernel(with_itself(Op::add));
    std::thread([&] { spend(promoter, kernel, 1s); }).detach();
    const std::ofstream opened(gate());
    std::exit(0);
  };
  EXPECT_EXIT(exit_while_compiling(), testing::ExitedWithCode(0), "");
}

bool has_loaded_a_kernel() {
  std::ifstream maps("/proc/self/maps");
  return std::string(std::istreambuf_iterator(maps), {}).find("upsweep-kernel") != std::string::npos;
}

/// Returns 0 if every call is right, and none allocates, until one has run as native code.
int work_until_native() {
  alarm(300);
  const Queue q(Device("cpu"));
  const auto x = q.upload(std::vector(10'000, 3));
  const auto y = q.allocate<int>(x.size());
  std::size_t allocations = 0;
  for (int call = 0; !has_loaded_a_kernel(); ++call) {
    for (int i = 0; i < 100; ++i) inclusive_scan(q, x * call, y, [](auto a, auto b) { return a - -b; });
    if (q.download(y).back() != 30'000 * call) return 1;
    if (call == 0) allocations = q.device().statistics().allocations;
  }
  const Statistics statistics = q.device().statistics();
  return allocations != 0 && statistics.allocations == allocations && statistics.kernels == 1 ? 0 : 2;
}

TEST_F(Promoters, ChangeOverUnseenInABusyProgram) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has loaded no kernel
  EXPECT_EXIT(_exit(work_until_native()), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace upsweep::cpu
