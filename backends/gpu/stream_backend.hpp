// A whole backend over an API in the style of CUDA's driver API, which HIP's runtime also follows. `Api` names the
// vendor's types and calls, and supplies what really differs: see cuda/api.hpp.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/shortage.hpp"
#include "backend/unusable_gpu.hpp"
#include "gpu/device.hpp"
#include "gpu/stream_objects.hpp"
#include "gpu/stream_queue.hpp"
#include "gpu/whereabouts.hpp"

namespace upsweep::gpu {

template <class Api>
class StreamBackend final : public backend::Backend {
 public:
  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> found;
    std::string reason;
    ordinals_.clear();
    for (int ordinal = 0, count = Api::start(); ordinal < count; ++ordinal) {
      try {
        // These refuse a GPU that the kernels cannot run on, which must hide no other.
        std::ignore = Api::target(ordinal);
        std::ignore = Api::compiler(ordinal);
        found.push_back(Api::describe(ordinal));
        ordinals_.push_back(ordinal);
      } catch (const Error& error) {
        reason = error.what();
      }
    }
    if (found.empty()) throw backend::UnusableGpu(reason);
    return found;
  }

  std::unique_ptr<backend::Device> open(backend::Home home, backend::Host& host) override {
    return std::make_unique<VendorDevice>(host, ordinals_.at(home.index));
  }

  backend::Home locate(void* stream) override {
    const int ordinal = Api::ordinal_of(static_cast<typename Api::Stream>(stream));
    const auto found = std::ranges::find(ordinals_, ordinal);
    if (found == ordinals_.end()) {
      throw Error(Errc::no_device, fmt::format("the stream is of GPU {}, which the kernels cannot run on; upsweep-info "
                                               "lists those that they can",
                                               ordinal));
    }
    return {static_cast<std::size_t>(found - ordinals_.begin())};
  }

 private:
  std::vector<int> ordinals_;  // the vendor's, of the usable devices

  using Context = typename Api::Context;

  class VendorDevice final : public Device {
   public:
    VendorDevice(backend::Host& host, int ordinal)
        : Device(host, Api::target(ordinal)),
          ordinal_(ordinal),
          context_(Api::open(ordinal)),
          compiler_(Api::compiler(ordinal)) {}

    std::unique_ptr<backend::Memory> allocate(std::size_t bytes) override {
      using Memory = VendorMemory<Api>;
      return std::make_unique<Memory>(typename Memory::Pointer(context_, "allocating", [&](auto* pointer) {
        const auto status = Api::kAllocate(pointer, bytes);
        if (status != Api::kOutOfMemory) return status;
        std::size_t free = 0;
        std::size_t total = 0;
        Api::check(Api::kMemoryInfo(&free, &total), "asking about memory");
        throw backend::out_of_memory(bytes, fmt::format("{} are free", free));
      }));
    }

    std::unique_ptr<backend::Memory> allocate_pinned(std::size_t bytes) override {
      using Memory = VendorMemory<Api, void*, Api::kFreePinned>;
      return std::make_unique<Memory>(typename Memory::Pointer(context_, "pinning host memory", [&](void** pointer) {
        const auto status = Api::allocate_pinned(pointer, bytes);
        if (status == Api::kOutOfMemory) throw backend::out_of_host_memory(bytes);
        return status;
      }));
    }

    std::unique_ptr<backend::Queue> create_queue(std::optional<void*> lent) override {
      return std::make_unique<VendorQueue<Api>>(*this, context_, lent);
    }

    void await_all() override { call_on<Api>(context_, "waiting for the device", Api::kAwaitDevice); }

    backend::Borrowed borrow(void* address, void* stream) override {
      const typename Api::Scope scope(context_);
      Whereabouts found = Api::find_memory(address);
      if (found.address == nullptr) found = Api::find_in_capture(static_cast<typename Api::Stream>(stream), address);
      if (found.address == nullptr) {
        throw Error(Errc::invalid_argument,
                    "the GPU cannot reach this address; wrap device, managed or pinned memory, "
                    "or upload the data");
      }
      if (found.ordinal.value_or(ordinal_) != ordinal_) {
        throw Error(Errc::invalid_argument,
                    fmt::format("the memory belongs to another device, GPU {}; use a queue of that device",
                                found.ordinal.value_or(0)));
      }
      return backend::Borrowed::at(found.address, found.bytes);
    }

    [[nodiscard]] detail::NativeDevice native() const override { return {.ordinal = ordinal_}; }

   private:
    [[nodiscard]] std::string compiler_identity() const override { return compiler_.identity(); }
    std::string build(const Source& source) override { return compiler_.compile(source.text); }
    std::unique_ptr<Module> load(const Source& source, const std::string& binary) override {
      return std::make_unique<VendorModule<Api>>(context_, source, binary);
    }

    int ordinal_;
    Context context_;
    decltype(Api::compiler(0)) compiler_;
  };
};

}  // namespace upsweep::gpu
