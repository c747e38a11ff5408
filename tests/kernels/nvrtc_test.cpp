// Compiles each kind of kernel for NVIDIA's GPUs, which needs none of them. UPSWEEP_NVRTC chooses the release.

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <upsweep/error.hpp>

#include "cuda/compiler.hpp"
#include "gpu/nvidia.hpp"
#include "gpu/source.hpp"
#include "samples.hpp"

namespace upsweep::test {
namespace {

/// With a driver that refuses no NVRTC.
cuda::Compiler compiler_for(int capability) { return {capability, 13990}; }

void expect_cubins(int capability, const gpu::Target& target) {
  const cuda::Compiler compiler = compiler_for(capability);
  for (const Sample& sample : samples()) {
    SCOPED_TRACE(sample.name);
    const gpu::Source source = gpu::make_source(sample.program, target, sample.lines);
    EXPECT_LE(source.block.shared_bytes, target.limits.shared_bytes_per_block);
    const std::string cubin = compiler.compile(source.text);
    EXPECT_EQ(cubin.substr(1, 3), "ELF");
    for (const char* entry : source.entries) EXPECT_NE(cubin.find(entry), std::string::npos) << entry;
  }
}

TEST(Nvrtc, CompilesForHopper) { expect_cubins(90, gpu::nvidia_target(132, 227 << 10, true)); }

// NVRTC 13 cannot.
TEST(Nvrtc, CompilesForVolta) { expect_cubins(70, gpu::nvidia_target(80, 96 << 10, false)); }

TEST(Nvrtc, CompilesTwoPassesForTuring) {
  gpu::Target target = gpu::nvidia_target(40, 64 << 10, false);
  target.tuning.two_pass = 1;
  expect_cubins(75, target);
}

TEST(Nvrtc, GivesPtxForAGpuNewerThanItself) {
  const gpu::Source source = gpu::make_source(samples().front().program, gpu::nvidia_target(132, 227 << 10, true));
  const std::string ptx = compiler_for(990).compile(source.text);
  EXPECT_NE(ptx.find(".entry upsweep_map"), std::string::npos);
  EXPECT_EQ(ptx.find("fma."), std::string::npos) << "2 * v + 1 must round twice";
}

TEST(Nvrtc, ConvertsShortFloatsInHardware) {
  const auto ptx_of = [](std::string_view name) {
    const ir::Program& program = std::ranges::find(samples(), name, &Sample::name)->program;
    return compiler_for(990).compile(gpu::make_source(program, gpu::nvidia_target(132, 227 << 10, true)).text);
  };
  const std::string scan = ptx_of("scan_half");
  EXPECT_NE(scan.find("cvt.f32.f16"), std::string::npos);
  EXPECT_NE(scan.find("cvt.rn.f16.f32"), std::string::npos);
  EXPECT_EQ(ptx_of("map_narrowing").find(", 16, 48;"), std::string::npos) << "ptxas mistakes such a bfi.b64";
  const std::string map = ptx_of("map_exp_bfloat16");
  EXPECT_NE(map.find("cvt.rn.bf16.f32"), std::string::npos);
  EXPECT_EQ(map.find(".f64"), std::string::npos) << "the float functions must run where there is no double";
}

TEST(Nvrtc, KeepsAReducesNodesInRegisters) {
  for (const Sample& sample : samples()) {
    if (!ir::combines(sample.program.kind) || ir::stores_each_item(sample.program.kind) ||
        sample.program.layout != ir::Layout::whole)
      continue;
    const gpu::Source source = gpu::make_source(sample.program, gpu::nvidia_target(132, 227 << 10, true));
    EXPECT_EQ(compiler_for(990).compile(source.text).find(".local"), std::string::npos) << sample.name;
  }
}

TEST(Nvrtc, ReportsWhatTheCompilerSaid) {
  try {
    std::ignore = compiler_for(90).compile("int f() { return undeclared; }");
    FAIL() << "no error";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), Errc::compile_failed);
    EXPECT_NE(std::string(error.what()).find("undeclared"), std::string::npos);
  }
}

}  // namespace
}  // namespace upsweep::test
