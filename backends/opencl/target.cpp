#include "opencl/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "gpu/nvidia.hpp"
#include "gpu/source.hpp"

namespace upsweep::opencl {
namespace {

/// A driver may keep a little local memory for itself, and NVIDIA's does.
constexpr std::size_t kReservedLocalBytes = 128;

gpu::Limits limits_of(Hardware hardware) {
  const auto extents =
      query_list<std::size_t>(clGetDeviceInfo, hardware.id, cl_device_info{CL_DEVICE_MAX_WORK_ITEM_SIZES});
  const auto local_bytes = static_cast<std::size_t>(hardware.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE));
  return {.multiprocessors = hardware.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS),
          .threads_per_block = std::min(hardware.get<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), extents.at(0)),
          .shared_bytes_per_block = local_bytes - std::min(local_bytes, kReservedLocalBytes),
          .parameter_bytes = hardware.get<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE),
          .has_wide_atomics = hardware.has_extension("cl_khr_int64_base_atomics")};
}

/// A work-group has only 48 KiB of local memory, so a multiprocessor takes several small ones.
void tune_for_nvidia(gpu::Tuning& tuning) {
  tuning.scan_threads = 128;
  tuning.scan_items = 128;
  tuning.scan_blocks = 4;
  tuning.stages = 2;
  tuning.add_threads = tuning.bin_threads = tuning.radix_threads = 256;
  tuning.bin_blocks = tuning.radix_blocks = 4;
}

/// Each exchange between lanes costs two barriers, which are cheapest when the work-group is about one wavefront.
void tune_for_gpu(gpu::Tuning& tuning) {
  tuning.reduce_threads = tuning.scan_threads = tuning.team_threads = 64;
  tuning.reduce_blocks = tuning.scan_blocks = 8;
  tuning.reduce_bytes = tuning.scan_bytes = tuning.team_bytes = 64;
  tuning.add_threads = tuning.bin_threads = 256;
  tuning.add_room = 16 << 10;
  tuning.bin_blocks = 4;
  tuning.bin_parts = 1;
  tuning.merge_threads = 128;
  tuning.merge_items = 11;
}

/// A core runs a work-group's items in turn, so barriers only cost time: to run, and far more to compile.
void tune_for_cpu(gpu::Tuning& tuning) {
  tuning.reduce_threads = tuning.scan_threads = tuning.segment_threads = tuning.add_threads = tuning.bin_threads = 1;
  tuning.bin_parts = 1;
  tuning.map_threads = 1024;
  tuning.team_lanes = 1;
  tuning.team_threads = tuning.team_fill = 16;
  tuning.team_bytes = 32;
  // A merge needs its barriers. Short chunks are quick to compile.
  tuning.merge_items = 5;
}

/// Mesa runs a CPU as it would a GPU, and takes up to half a minute to compile a GPU's tile.
void tune_for_llvmpipe(gpu::Tuning& tuning) {
  tune_for_gpu(tuning);
  // Its kernels allow no more, whatever the device says, so a larger work-group would be compiled twice.
  tuning.map_threads = tuning.reduce_threads = tuning.scan_threads = tuning.team_threads = 32;
  tuning.reduce_bytes = tuning.scan_bytes = tuning.team_bytes = 16;
  tuning.scan_items = 4;
  tuning.add_room = 0;  // it ends a work-item's loops early if they are long in all
  tuning.segment_threads = 8;
  tuning.segment_bytes = tuning.bin_bytes = 16;
  tuning.bin_threads = tuning.merge_threads = 16;
  tuning.merge_items = 3;
}

/// 0 unless the driver is NVIDIA's.
cl_uint compute_capability(Hardware hardware) {
  if (!hardware.has_extension("cl_nv_device_attribute_query")) return 0;
  return 10 * hardware.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
         hardware.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

/// Of the driver. 0 unless its version starts with a number.
unsigned major_version(Hardware hardware) {
  const std::string version = hardware.text(CL_DRIVER_VERSION);
  unsigned major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major;
}

}  // namespace

bool takes_ptx(Hardware hardware) { return compute_capability(hardware) >= gpu::kOldestNvidia; }

gpu::Target target_for(Hardware hardware) {
  const bool has_ptx = takes_ptx(hardware);
  gpu::Target target{limits_of(hardware), {}, {}};
  target.limits.has_addresses = false;
  target.prelude =
      fmt::format("#define HAS_PTX {:d}\n#define HAS_DOUBLE {:d}\n#define HAS_WIDE_ATOMICS {:d}\n{}", has_ptx,
                  hardware.has_extension("cl_khr_fp64"), target.limits.has_wide_atomics, gpu::kernel_file("opencl.h"));
  if (hardware.is_pocl()) target.prelude.insert(0, fmt::format("#define POCL_RELEASE {}\n", major_version(hardware)));
  // Mesa 22 loses the members of an accumulator that has padding, and misreads those of a packed one.
  if (hardware.is_rusticl()) target.prelude += "#define IF_UNPADDED(then, otherwise) then\n";
  if (has_ptx) {
    target.limits.lanes = 32;
    target.limits.blocks_cooperate = true;
    target.prelude +=
        fmt::format("#define COMPUTE_CAPABILITY {}\n{}", compute_capability(hardware), gpu::kernel_file("ptx.h"));
    tune_for_nvidia(target.tuning);
  } else if (!hardware.is(CL_DEVICE_TYPE_CPU)) {
    tune_for_gpu(target.tuning);
  } else if (hardware.is_rusticl()) {
    tune_for_llvmpipe(target.tuning);
  } else {
    tune_for_cpu(target.tuning);
  }
  return target;
}

}  // namespace upsweep::opencl
