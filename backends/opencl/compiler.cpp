#include "opencl/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "gpu/device.hpp"
#include "opencl/target.hpp"
#include "opencl/ungrouped_digits.hpp"

namespace upsweep::opencl {
namespace {

constexpr std::size_t kNvidiaRegisters = 65536;  // on a multiprocessor

std::string options_for(Hardware hardware) {
  // Asking for correct rounding fails the build on a device that lacks it.
  const bool can_round = hardware.floats_have(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  return fmt::format("-cl-std=CL1.2 -w{}", can_round ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

}  // namespace

Compiler::Compiler(Hardware hardware, cl_context context)
    : hardware_(hardware),
      context_(context),
      bounds_registers_(takes_ptx(hardware) && hardware.has_extension("cl_nv_compiler_options")),
      options_(options_for(hardware)),
      identity_(fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n", hardware.platform_text(CL_PLATFORM_NAME),
                            hardware.platform_text(CL_PLATFORM_VERSION), hardware.text(CL_DEVICE_NAME),
                            hardware.text(CL_DEVICE_VERSION), hardware.text(CL_DRIVER_VERSION), options_)) {}

cl_int Compiler::build(cl_program program, const gpu::Source& source) const {
  std::string options = options_;
  // OpenCL C cannot say how many work-groups should fit on a multiprocessor, so this says what that leaves a thread.
  if (bounds_registers_) {
    const std::size_t registers =
        kNvidiaRegisters / (gpu::pieces(source.block.threads * source.plan.blocks, 128) * 128) / 8 * 8;
    if (registers < 256) options += fmt::format(" -cl-nv-maxrregcount={}", std::max<std::size_t>(registers, 32));
  }
  std::optional<UngroupedDigits> plain_digits;
  if (hardware_.is_pocl() || hardware_.is_rusticl()) plain_digits.emplace();
  return clBuildProgram(program, 1, &hardware_.id, options.c_str(), nullptr, nullptr);
}

OwnedProgram Compiler::compile(const gpu::Source& source) const {
  const char* text = source.text.c_str();
  OwnedProgram program;
  cl_int status = CL_BUILD_PROGRAM_FAILURE;
  // PoCL can fail while another process, such as another rank, writes the same kernel to its cache.
  for (int tries = hardware_.is_pocl() ? 3 : 1; tries != 0 && status == CL_BUILD_PROGRAM_FAILURE; --tries) {
    program = create<OwnedProgram>("creating a program", clCreateProgramWithSource, context_, 1U, &text, nullptr);
    status = build(program.get(), source);
  }
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw gpu::compile_error("the OpenCL compiler", query_text(clGetProgramBuildInfo, program.get(), hardware_.id,
                                                               cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
  }
  check(status, "compiling a kernel");
  return program;
}

OwnedProgram Compiler::load(const gpu::Source& source, const std::string& binary) const {
  if (binary.empty()) return compile(source);
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  OwnedProgram program(clCreateProgramWithBinary(context_, 1, &hardware_.id, &size, &bytes, nullptr, nullptr));
  if (program && build(program.get(), source) == CL_SUCCESS) return program;
  return compile(source);  // the driver has changed, and kept its version
}

std::string Compiler::binary_of(cl_program program) const {
  // To give a binary, PoCL compiles every kernel again for work-groups of any size, and then never runs that code. It
  // has a disk cache of its own, in which it finds a kernel by its source.
  if (hardware_.is_pocl()) return {};
  // There is a place for each device of the context, and a user's may have several.
  const auto devices = query_list<cl_device_id>(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_DEVICES});
  const auto sizes = query_list<std::size_t>(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_BINARY_SIZES});
  const auto ours = static_cast<std::size_t>(std::ranges::find(devices, hardware_.id) - devices.begin());
  if (ours >= sizes.size() || sizes[ours] == 0) return {};
  std::string binary(sizes[ours], '\0');
  std::vector<char*> destinations(sizes.size());
  destinations[ours] = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char*) * destinations.size(),
                         static_cast<void*>(destinations.data()), nullptr),
        "fetching a compiled kernel");
  return binary;
}

}  // namespace upsweep::opencl
