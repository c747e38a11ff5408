// Compiles each kind of kernel for AMD's GPUs, which needs none of them. It is run once for each release of ROCm,
// with a GPU of 64 lanes in the variable CDNA_ARCHITECTURE and one of 32 in RDNA_ARCHITECTURE.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <upsweep/error.hpp>

#include "code_object.hpp"
#include "gpu/source.hpp"
#include "hip/amd.hpp"
#include "samples.hpp"
#include "support/text.hpp"

namespace upsweep::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::Ge;
using testing::HasSubstr;
using testing::Not;
using testing::Property;
using testing::SizeIs;
using testing::Throws;

constexpr std::size_t kSharedBytes = 64 << 10;

std::string architecture_in(const char* variable, std::string_view usual) {
  const std::string_view named = detail::environment(variable);
  return std::string(named.empty() ? usual : named);
}

std::string cdna() { return architecture_in("CDNA_ARCHITECTURE", "gfx90a"); }

gpu::Target target_with(std::size_t lanes) { return hip::amd_target(lanes, 100, kSharedBytes); }

void expect_code_objects(const std::string& architecture, const gpu::Target& target) {
  const hip::Compiler compiler = hip::amd_compiler(architecture);
  for (const Sample& sample : samples()) {
    SCOPED_TRACE(sample.name);
    const gpu::Source source = gpu::make_source(sample.program, target, sample.lines);
    EXPECT_LE(2 * source.block.shared_bytes, kSharedBytes) << "two blocks should fit";

    const std::string code = compiler.compile(source.text);
    const auto expect_noted = [&](const char* key, auto matcher) {
      EXPECT_THAT(noted_numbers(code, key), AllOf(SizeIs(source.entries.size()), Each(matcher))) << key;
    };
    expect_noted(".wavefront_size", target.limits.lanes);
    expect_noted(".vgpr_spill_count", 0U);
    // Storing by rank, and walking through segments, take a few more scalar registers than there are. They go to vector
    // lanes, not to memory.
    if (source.plan.marking != ir::Marking::ranks && source.files.find("segment_walk.h") == std::string::npos)
      expect_noted(".sgpr_spill_count", 0U);
    expect_noted(".group_segment_fixed_size", 0U);  // the launch asks for all of the shared memory
    expect_noted(".max_flat_workgroup_size", Ge(source.block.threads));
    for (const char* entry : source.entries) EXPECT_NE(code.find(entry), std::string::npos) << entry;
  }
}

TEST(Hiprtc, CompilesFor64Lanes) { expect_code_objects(cdna() + ":sramecc+:xnack-", target_with(64)); }

TEST(Hiprtc, CompilesFor32Lanes) {
  expect_code_objects(architecture_in("RDNA_ARCHITECTURE", "gfx1030"), target_with(32));
}

TEST(Hiprtc, CompilesTwoPasses) {
  gpu::Target target = target_with(64);
  target.tuning.two_pass = 1;
  expect_code_objects(cdna(), target);
}

/// The instructions of one statement on `float* x` and `u64* slot`, for a GPU that every disassembler knows.
std::string instructions(const std::string& statement) {
  return disassemble(hip::amd_compiler("gfx90a").compile(
      "#define HAS_EXCHANGE 1\n#define LANES 64\n#define BLOCK_THREADS 64\n" + target_with(64).prelude +
      "KERNEL(64, 1) probe(float* x, u64* slot) { " + statement + "; }"));
}

TEST(Disassembly, RoundsEachOperationCorrectly) {
  if (!can_disassemble()) GTEST_SKIP() << "llvm-objdump was not found";
  EXPECT_THAT(instructions("x[0] = x[1] * x[2] + x[3]"),
              AllOf(HasSubstr("v_mul_f32"), Not(ContainsRegex("v_(fma|mac|mad)"))));
  EXPECT_THAT(instructions("x[0] = x[1] / x[2]"), HasSubstr("v_div_fixup_f32"));
  EXPECT_THAT(instructions("x[0] = sqrt(x[1])"), ContainsRegex("v_sqrt_f32.*v_fma")) << "the root must be corrected";
}

TEST(Disassembly, SpinsPastTheCacheAndSleeps) {
  if (!can_disassemble()) GTEST_SKIP() << "llvm-objdump was not found";
  EXPECT_THAT(instructions("while (load_relaxed(slot) == 0) pause_briefly()"),
              AllOf(ContainsRegex("load_dwordx2 [^\n]* glc"), HasSubstr("s_sleep")));
}

std::string source_of_reduce() {
  const Sample& sample = *std::ranges::find(samples(), "reduce", &Sample::name);
  return gpu::make_source(sample.program, target_with(64), sample.lines).text;
}

/// The instructions from the write-back of the cache to the atomic with which a block counts itself in.
std::string release_on_gfx942(const std::string& source) {
  const std::string code = disassemble(hip::amd_compiler("gfx942").compile(source));
  const std::size_t start = code.find("buffer_wbl2");
  const std::size_t end = code.find("atomic_add", start);
  EXPECT_NE(end, std::string::npos) << "the kernel releases nothing";
  EXPECT_EQ(code.rfind("buffer_wbl2"), start) << "there is a second release to check";
  return code.substr(start, end - start);
}

auto waits_for_memory() { return ContainsRegex("s_waitcnt vmcnt\\(0\\)"); }

TEST(Gfx942Disassembly, AReduceWaitsForItsWriteBack) {
  if (cdna() != "gfx942" || !can_disassemble()) GTEST_SKIP() << "this needs ROCm 6 and llvm-objdump";
  EXPECT_THAT(release_on_gfx942(source_of_reduce()), waits_for_memory());
}

// The compiler of ROCm 6.3 has the fault.
TEST(Gfx942Disassembly, NoticesAMutantThatLeavesTheWaitToTheCompiler) {
  if (cdna() != "gfx942" || !can_disassemble()) GTEST_SKIP() << "this needs ROCm 6 and llvm-objdump";
  constexpr std::string_view kWait = "s_waitcnt vmcnt(0)";
  std::string mutant = source_of_reduce();
  mutant.erase(mutant.find(kWait), kWait.size());
  EXPECT_THAT(release_on_gfx942(mutant), Not(waits_for_memory()));
}

auto fails_with(Errc code, const char* text) {
  return Throws<Error>(AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(text))));
}

TEST(Hiprtc, RefusesAnArchitectureThatItDoesNotKnow) {
  EXPECT_THAT([] { return hip::amd_compiler("gfx9999:xnack-"); }, fails_with(Errc::no_device, "gfx9999"));
}

TEST(Hiprtc, ReportsWhatTheCompilerSaid) {
  EXPECT_THAT([] { return hip::amd_compiler(cdna()).compile("int f() { return missing_name; }"); },
              fails_with(Errc::compile_failed, "missing_name"));
}

}  // namespace
}  // namespace upsweep::test
