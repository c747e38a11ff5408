// A queue on a stream, ours or the user's, for stream_backend.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "gpu/queue.hpp"
#include "gpu/stream_objects.hpp"

namespace upsweep::gpu {

template <class Api>
class VendorQueue final : public Queue {
 public:
  VendorQueue(Device& device, typename Api::Context context, std::optional<void*> lent)
      : Queue(device), context_(context), stream_(static_cast<Handle>(lent.value_or(nullptr))) {
    if (lent) return;
    stream_ = own_.emplace(context, "creating a stream",
                           [](auto* stream) { return Api::kCreateStream(stream, Api::kNonBlocking); })
                  .get();
  }

  void start_write(void* handle, std::size_t offset, const void* source, std::size_t bytes) override {
    // HIP 5 takes the source without const.
    call("copying to the device", Api::kCopyToDevice, pointer(handle, offset), const_cast<void*>(source), bytes,
         stream_);
  }

  void start_read(void* handle, std::size_t offset, void* destination, std::size_t bytes) override {
    call("copying from the device", Api::kCopyToHost, destination, pointer(handle, offset), bytes, stream_);
  }

  // A copy from pinned memory would still be under way on return, so `write` waits too.
  void write(void* handle, std::size_t offset, const void* source, std::size_t bytes) override {
    refuse_in_capture();
    start_write(handle, offset, source, bytes);
    await();
  }

  void read(void* handle, std::size_t offset, void* destination, std::size_t bytes) override {
    refuse_in_capture();
    start_read(handle, offset, destination, bytes);
    await();
  }

  void finish() override {
    refuse_in_capture();
    await();
  }

  void settle() override {
    if (own_) {
      finish();
    } else {
      call_on<Api>(context_, "waiting for the device", Api::kAwaitDevice);
    }
  }

  std::unique_ptr<backend::Event> record() override {
    auto event = std::make_unique<VendorEvent<Api>>(context_, is_capturing());
    call("recording an event", Api::kRecordEvent, event->get(), stream_);
    return event;
  }

  void record_fence(std::unique_ptr<backend::Event>& fence) override {
    if (!fence) fence = std::make_unique<VendorEvent<Api>>(context_, false, Api::kUntimedEvent);
    call("recording an event", Api::kRecordEvent, static_cast<VendorEvent<Api>&>(*fence).get(), stream_);
  }

  void wait(backend::Event& event) override {
    call("ordering after an event", Api::kStreamWaitEvent, stream_, static_cast<VendorEvent<Api>&>(event).get(), 0U);
  }

  [[nodiscard]] void* native() const override { return stream_; }

  void run_native(const std::function<void(void*)>& enqueue) override {
    const typename Api::Scope scope(context_);
    enqueue(stream_);
  }

  bool is_capturing() override {
    auto status = Api::kNotCapturing;
    call("asking about the stream", Api::kIsCapturing, stream_, &status);
    return status != Api::kNotCapturing;
  }

 private:
  using Handle = typename Api::Stream;

  static auto pointer(void* handle, std::size_t offset) {
    return reinterpret_cast<typename Api::Pointer>(static_cast<std::byte*>(handle) + offset);
  }

  template <class Function, class... Args>
  void call(const char* action, const Function& vendor_call, Args... args) const {
    if (stream_ == detail::per_thread_stream() && std::this_thread::get_id() != maker_) {
      throw Error(
          Errc::invalid_argument,
          "the queue wraps the default stream of another thread; wrap this thread's, or a stream that you made");
    }
    call_on<Api>(context_, action, vendor_call, args...);
  }

  void await() const { call("waiting for the queue", Api::kAwaitStream, stream_); }

  /// The vendor would refuse too, and spoil the capture.
  void refuse_in_capture() {
    if (!is_capturing()) return;
    throw Error(Errc::invalid_argument,
                "the stream is being captured in a graph, and this needs to wait for it; transfer, wait and make the "
                "first of each call outside the capture");
  }

  void clear(void* handle, std::size_t bytes) override {
    call("clearing memory", Api::kFill, pointer(handle, 0), std::uint8_t{0}, bytes, stream_);
  }

  void dispatch(const Dispatch& dispatch) override {
    arguments_.assign({const_cast<std::byte*>(dispatch.parameters.data())});
    for (void* const& memory : dispatch.memories) arguments_.push_back(static_cast<void*>(const_cast<void**>(&memory)));
    const auto function = static_cast<const VendorModule<Api>&>(dispatch.module).function(dispatch.entry);
    call("launching a kernel", [&] { return Api::launch(context_, function, dispatch, stream_, arguments_.data()); });
  }

  typename Api::Context context_;
  std::optional<Owned<Api, Handle, Api::kDestroyStream>> own_;
  Handle stream_;
  std::thread::id maker_ = std::this_thread::get_id();
  std::vector<void*> arguments_;
};

}  // namespace upsweep::gpu
