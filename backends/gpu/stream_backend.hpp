// A whole backend over an API in the style of CUDA's driver API, which HIP's runtime also follows. `Api` names the
// vendor's types and calls, and supplies what really differs: see cuda/api.hpp.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/queue.hpp"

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
    if (found.empty()) throw Error(Errc::no_device, reason);
    return found;
  }

  std::unique_ptr<backend::Device> open(std::size_t index, backend::Host& host) override {
    return std::make_unique<VendorDevice>(host, ordinals_.at(index));
  }

 private:
  std::vector<int> ordinals_;  // the vendor's, of the usable devices

  using Context = typename Api::Context;
  /// Makes a device current on this thread, and then puts back what the caller had.
  using Scope = typename Api::Scope;

  /// Owns a handle. Failure to release it is ignored: the driver may have shut down before a static destructor runs.
  template <class Handle, auto Release>
  class Owned {
   public:
    /// `create(&handle)` returns the status of the vendor's call.
    template <class Create>
    Owned(Context context, const char* action, const Create& create) : context_(context) {
      const Scope scope(context);
      Api::check(create(&handle_), action);
    }
    Owned(Owned&& other) noexcept : context_(other.context_), handle_(std::exchange(other.handle_, {})) {}
    Owned& operator=(Owned&&) = delete;
    ~Owned() {
      if (handle_ == Handle{}) return;
      const Scope scope(context_);
      static_cast<void>(Release(handle_));
    }

    [[nodiscard]] Handle get() const { return handle_; }

    /// Calls the vendor with this handle's device current, and checks the status.
    template <class Call, class... Args>
    void call(const char* action, const Call& vendor_call, Args... args) const {
      const Scope scope(context_);
      Api::check(vendor_call(args...), action);
    }

   private:
    Context context_;
    Handle handle_{};
  };

  class VendorMemory final : public backend::Memory {
   public:
    using Pointer = Owned<typename Api::Pointer, Api::kFree>;
    explicit VendorMemory(Pointer pointer)
        : backend::Memory(reinterpret_cast<void*>(pointer.get())),  // NOLINT(performance-no-int-to-ptr)
          pointer_(std::move(pointer)) {}

   private:
    Pointer pointer_;
  };

  class VendorEvent final : public backend::Event {
   public:
    explicit VendorEvent(Context context)
        : event_(context, "creating an event", [](auto* event) { return Api::kCreateEvent(event, 0); }) {}

    [[nodiscard]] auto get() const { return event_.get(); }

    bool has_happened() override {
      bool is_pending = false;
      event_.call("asking about an event", [&] {
        const auto status = Api::kQueryEvent(get());
        is_pending = status == Api::kNotReady;
        return is_pending ? Api::kSuccess : status;
      });
      return !is_pending;
    }

    void wait() override { event_.call("waiting for an event", Api::kAwaitEvent, get()); }

    double seconds_since(backend::Event& earlier) override {
      float milliseconds = 0;
      event_.call("timing events", Api::kElapsedTime, &milliseconds, static_cast<VendorEvent&>(earlier).get(), get());
      return static_cast<double>(milliseconds) / 1000;
    }

   private:
    Owned<typename Api::Event, Api::kDestroyEvent> event_;
  };

  class VendorModule final : public Module {
   public:
    VendorModule(Context context, const Source& source, const std::string& binary)
        : module_(context, "loading a kernel", [&](auto* module) { return Api::kLoadModule(module, binary.c_str()); }) {
      const auto shared_bytes = source.plan.shared_bytes(source.plan.places);
      for (const char* name : source.entries) {
        auto& function = functions_.emplace_back();
        module_.call("finding a kernel", Api::kGetFunction, &function, module_.get(), name);
        module_.call("giving a kernel its shared memory", Api::allow_shared_bytes, function, shared_bytes);
        int threads = 0;
        module_.call("asking about a kernel", Api::kFunctionAttribute, &threads, Api::kMostThreads, function);
        most_threads_ = std::min(most_threads_, static_cast<std::size_t>(threads));
      }
      module_.call("asking about occupancy", Api::kOccupancy, &resident_blocks_, functions_[0],
                   static_cast<int>(source.plan.threads()), shared_bytes);
    }

    [[nodiscard]] auto function(std::size_t entry) const { return functions_[entry]; }
    [[nodiscard]] std::size_t most_threads() const override { return most_threads_; }
    [[nodiscard]] std::size_t resident_blocks() const override { return static_cast<std::size_t>(resident_blocks_); }

   private:
    Owned<typename Api::Module, Api::kUnloadModule> module_;
    std::vector<typename Api::Function> functions_;
    std::size_t most_threads_ = SIZE_MAX;
    int resident_blocks_ = 0;
  };

  class VendorQueue final : public Queue {
   public:
    VendorQueue(Device& device, Context context)
        : Queue(device), context_(context), stream_(context, "creating a stream", [](auto* stream) {
            return Api::kCreateStream(stream, Api::kNonBlocking);
          }) {}

    // A copy from pinned memory would still be under way on return, so `write` waits too.
    void write(void* handle, std::size_t offset, const void* source, std::size_t bytes) override {
      // HIP 5 takes the source without const.
      stream_.call("copying to the device", Api::kCopyToDevice, pointer(handle, offset), const_cast<void*>(source),
                   bytes, stream_.get());
      finish();
    }

    void read(void* handle, std::size_t offset, void* destination, std::size_t bytes) override {
      stream_.call("copying from the device", Api::kCopyToHost, destination, pointer(handle, offset), bytes,
                   stream_.get());
      finish();
    }

    void finish() override { stream_.call("waiting for the queue", Api::kAwaitStream, stream_.get()); }

    std::unique_ptr<backend::Event> record() override {
      auto event = std::make_unique<VendorEvent>(context_);
      stream_.call("recording an event", Api::kRecordEvent, event->get(), stream_.get());
      return event;
    }

    void wait(backend::Event& event) override {
      stream_.call("ordering after an event", Api::kStreamWaitEvent, stream_.get(),
                   static_cast<VendorEvent&>(event).get(), 0U);
    }

   private:
    static auto pointer(void* handle, std::size_t offset) {
      return reinterpret_cast<typename Api::Pointer>(static_cast<std::byte*>(handle) + offset);
    }

    void dispatch(const Dispatch& dispatch) override {
      arguments_.assign({const_cast<std::byte*>(dispatch.parameters.data())});
      for (void* const& memory : dispatch.memories)
        arguments_.push_back(static_cast<void*>(const_cast<void**>(&memory)));
      const auto function = static_cast<const VendorModule&>(dispatch.module).function(dispatch.entry);
      stream_.call("launching a kernel",
                   [&] { return Api::launch(context_, function, dispatch, stream_.get(), arguments_.data()); });
    }

    Context context_;
    Owned<typename Api::Stream, Api::kDestroyStream> stream_;
    std::vector<void*> arguments_;
  };

  class VendorDevice final : public Device {
   public:
    VendorDevice(backend::Host& host, int ordinal)
        : Device(host, Api::target(ordinal)), context_(Api::open(ordinal)), compiler_(Api::compiler(ordinal)) {}

    std::unique_ptr<backend::Memory> allocate(std::size_t bytes) override {
      return std::make_unique<VendorMemory>(typename VendorMemory::Pointer(context_, "allocating", [&](auto* pointer) {
        const auto status = Api::kAllocate(pointer, bytes);
        if (status != Api::kOutOfMemory) return status;
        std::size_t free = 0;
        std::size_t total = 0;
        Api::check(Api::kMemoryInfo(&free, &total), "asking about memory");
        throw out_of_memory(bytes, fmt::format("{} are free", free));
      }));
    }

    std::unique_ptr<backend::Queue> create_queue() override { return std::make_unique<VendorQueue>(*this, context_); }

   private:
    [[nodiscard]] std::string compiler_identity() const override { return compiler_.identity(); }
    std::string build(const Source& source) override { return compiler_.compile(source.text); }
    std::unique_ptr<Module> load(const Source& source, const std::string& binary) override {
      return std::make_unique<VendorModule>(context_, source, binary);
    }

    Context context_;
    decltype(Api::compiler(0)) compiler_;
  };
};

}  // namespace upsweep::gpu
