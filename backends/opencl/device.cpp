#include "opencl/device.hpp"

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "gpu/device.hpp"
#include "opencl/allocator.hpp"
#include "opencl/borrowing.hpp"
#include "opencl/compiler.hpp"
#include "opencl/module.hpp"
#include "opencl/queue.hpp"
#include "opencl/target.hpp"

namespace upsweep::opencl {
namespace {

OwnedContext open_context(Hardware hardware) {
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(hardware.platform()), 0};
  return create<OwnedContext>("opening the device", clCreateContext, properties.data(), 1U, &hardware.id, nullptr,
                              nullptr);
}

class Device final : public gpu::Device {
 public:
  Device(Hardware hardware, cl_context lent, backend::Host& host)
      : gpu::Device(host, target_for(hardware)),
        hardware_(hardware),
        context_(lent != nullptr ? share<OwnedContext>(clRetainContext, lent) : open_context(hardware)),
        allocator_(hardware, context_.get()),
        compiler_(hardware, context_.get()) {}

  std::unique_ptr<backend::Memory> allocate(std::size_t bytes) override { return allocator_.allocate(bytes); }
  std::unique_ptr<backend::Memory> allocate_pinned(std::size_t bytes) override {
    return allocator_.allocate_pinned(bytes);
  }

  std::unique_ptr<backend::Queue> create_queue(std::optional<void*> lent) override {
    return open_queue(*this, hardware_,
                      lent ? share<OwnedQueue>(clRetainCommandQueue, static_cast<cl_command_queue>(*lent))
                           : create<OwnedQueue>("creating a queue", clCreateCommandQueue, context_.get(), hardware_.id,
                                                cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}));
  }

  backend::Borrowed borrow(void* memory, void* /*queue*/) override {
    return opencl::borrow(static_cast<cl_mem>(memory), context_.get());
  }
  [[nodiscard]] bool has_addresses() const override { return false; }
  [[nodiscard]] detail::NativeDevice native() const override { return {.context = context_.get(), .id = hardware_.id}; }

 private:
  [[nodiscard]] std::string compiler_identity() const override { return compiler_.identity(); }

  std::string build(const gpu::Source& source) override {
    OwnedProgram program = compiler_.compile(source);
    std::string binary = compiler_.binary_of(program.get());
    const std::scoped_lock lock(fresh_mutex_);
    fresh_[source.text] = std::move(program);
    return binary;
  }

  std::unique_ptr<gpu::Module> load(const gpu::Source& source, const std::string& binary) override {
    std::unique_lock lock(fresh_mutex_);
    const auto fresh = fresh_.extract(source.text);
    lock.unlock();
    return std::make_unique<Module>(hardware_, fresh ? std::move(fresh.mapped()) : compiler_.load(source, binary),
                                    source);
  }

  Hardware hardware_;
  OwnedContext context_;
  Allocator allocator_;
  Compiler compiler_;

  /// Programs on their way from `build` to `load`. A binary is often only intermediate code, and slow to load.
  std::map<std::string, OwnedProgram> fresh_;
  std::mutex fresh_mutex_;
};

}  // namespace

std::unique_ptr<backend::Device> open_device(Hardware hardware, cl_context lent, backend::Host& host) {
  return std::make_unique<Device>(hardware, lent, host);
}

}  // namespace upsweep::opencl
