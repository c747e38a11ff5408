// Memory, events and modules, for stream_backend.hpp.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpu/device.hpp"

namespace upsweep::gpu {

/// Calls the vendor with the device current, and checks the status.
template <class Api, class Function, class... Args>
void call_on(typename Api::Context context, const char* action, const Function& vendor_call, Args... args) {
  const typename Api::Scope scope(context);
  Api::check(vendor_call(args...), action);
}

/// Owns a handle. Failure to release it is ignored: the driver may have shut down before a static destructor runs.
template <class Api, class Handle, auto Release>
class Owned {
 public:
  using Context = typename Api::Context;
  /// Makes a device current on this thread, and then puts back what the caller had.
  using Scope = typename Api::Scope;

  /// `create(&handle)` returns the status of the vendor's call.
  template <class Create>
  Owned(Context context, const char* action, const Create& create) : context_(context) {
    call(action, create, &handle_);
  }
  Owned(Owned&& other) noexcept : context_(other.context_), handle_(std::exchange(other.handle_, {})) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (handle_ == Handle{}) return;
    const Scope scope(context_);
    static_cast<void>(Release(handle_));
  }

  [[nodiscard]] Handle get() const { return handle_; }

  template <class Function, class... Args>
  void call(const char* action, const Function& vendor_call, Args... args) const {
    call_on<Api>(context_, action, vendor_call, args...);
  }

 private:
  Context context_;
  Handle handle_{};
};

template <class Api, class Handle = typename Api::Pointer, auto Free = Api::kFree>
class VendorMemory final : public backend::Memory {
 public:
  using Pointer = Owned<Api, Handle, Free>;
  explicit VendorMemory(Pointer pointer)
      : backend::Memory(reinterpret_cast<void*>(pointer.get())),  // NOLINT(performance-no-int-to-ptr)
        pointer_(std::move(pointer)) {}

 private:
  Pointer pointer_;
};

template <class Api>
using SharedStream = std::shared_ptr<const Owned<Api, typename Api::Stream, Api::kDestroyStream>>;

template <class Api>
class VendorEvent final : public backend::Event {
 public:
  VendorEvent(typename Api::Context context, bool is_captured, unsigned flags = 0)
      : is_captured_(is_captured),
        event_(context, "creating an event", [=](auto* event) { return Api::kCreateEvent(event, flags); }) {}

  [[nodiscard]] auto get() const { return event_.get(); }

  /// AMD's runtime looks at the stream of an event's last record whenever the event is used.
  void keep(SharedStream<Api> stream) { stream_ = std::move(stream); }

  bool has_happened() override {
    bool is_pending = false;
    event_.call("asking about an event", [&] {
      const auto status = Api::kQueryEvent(get());
      is_pending = status == Api::kNotReady;
      return is_pending ? Api::kSuccess : status;
    });
    return !is_pending;
  }

  void wait() override {
    if (is_captured_) {
      throw Error(Errc::invalid_argument,
                  "the event was recorded in a graph's capture, so the host cannot wait for it; record one after the "
                  "graph's launch");
    }
    event_.call("waiting for an event", Api::kAwaitEvent, get());
  }

  double seconds_since(backend::Event& earlier) override {
    float milliseconds = 0;
    event_.call("timing events", Api::kElapsedTime, &milliseconds, static_cast<VendorEvent&>(earlier).get(), get());
    return static_cast<double>(milliseconds) / 1000;
  }

 private:
  bool is_captured_;
  SharedStream<Api> stream_;
  Owned<Api, typename Api::Event, Api::kDestroyEvent> event_;
};

template <class Api>
class VendorModule final : public Module {
 public:
  VendorModule(typename Api::Context context, const Source& source, std::string binary)
      : binary_(std::move(binary)),
        module_(context, "loading a kernel", [&](auto* module) { return Api::kLoadModule(module, binary_.c_str()); }) {
    const auto shared_bytes = source.block.shared_bytes;
    for (const char* name : source.entries) {
      auto& function = functions_.emplace_back();
      module_.call("finding a kernel", Api::kGetFunction, &function, module_.get(), name);
      module_.call("giving a kernel its shared memory", Api::allow_shared_bytes, function, shared_bytes);
      int threads = 0;
      module_.call("asking about a kernel", Api::kFunctionAttribute, &threads, Api::kMostThreads, function);
      most_threads_ = std::min(most_threads_, static_cast<std::size_t>(threads));
    }
    module_.call("asking about occupancy", Api::kOccupancy, &resident_blocks_, functions_[0],
                 static_cast<int>(source.block.threads), shared_bytes);
  }

  [[nodiscard]] auto function(std::size_t entry) const { return functions_[entry]; }
  [[nodiscard]] std::size_t most_threads() const override { return most_threads_; }
  [[nodiscard]] std::optional<std::size_t> resident_blocks() const override {
    return static_cast<std::size_t>(resident_blocks_);
  }

 private:
  std::string binary_;  // AMD's runtime keeps its address, and takes no copy
  Owned<Api, typename Api::Module, Api::kUnloadModule> module_;
  std::vector<typename Api::Function> functions_;
  std::size_t most_threads_ = SIZE_MAX;
  int resident_blocks_ = 0;
};

}  // namespace upsweep::gpu
