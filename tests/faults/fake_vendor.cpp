#include "fake_vendor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <string>
#include <utility>

#include "gpu/nvidia.hpp"
#include "gpu/stream_backend.hpp"
#include "heap.hpp"

namespace upsweep::test {
namespace {

FakeVendor* vendor = nullptr;

/// Does the work of a call, unless this is the one that fails.
template <class Body>
Status call(const Body& body) {
  if (vendor->countdown.fails()) return vendor->failure;
  const SoundHeap sound;
  body();
  return Status::success;
}

FakeVendor::Object& object_at(void* address) { return std::prev(vendor->objects.upper_bound(address))->second; }

Status create(void** handle, std::size_t bytes = 1, std::size_t device_bytes = 0, bool is_module = false) {
  if (device_bytes > vendor->free_bytes()) return Status::out_of_memory;
  return call([&] {
    std::vector<std::byte> room(bytes + 1);  // so that an address at its end is still its own
    *handle = room.data();
    vendor->objects[*handle] = {std::move(room), device_bytes, is_module, 0, ++vendor->serials};
  });
}

Status release(void* handle) {
  const SoundHeap sound;
  const FakeVendor::Object& object = vendor->objects.at(handle);
  EXPECT_LE(object.busy_until, vendor->finished) << "released while a kernel uses it";
  for (const auto& [id, graph] : vendor->graphs) EXPECT_FALSE(graph.uses.contains(&object)) << "a graph uses it";
  vendor->objects.erase(handle);
  return Status::success;
}

void use(void* address) {
  if (address == nullptr) return;
  FakeVendor::Object& object = object_at(address);
  if (vendor->capturing != 0) {
    vendor->graphs[vendor->capturing].uses.insert(&object);
  } else {
    object.busy_until = vendor->launched;
  }
}

template <class T, class V>
Status answer(T* place, V value) {
  return call([&] { *place = static_cast<T>(value); });
}

Status await_all() { return answer(&vendor->finished, vendor->launched); }

Status await_device() {
  ++vendor->device_waits;
  return await_all();
}

/// The number of launches before the event.
std::uint64_t time_of(void* event) {
  const std::uint64_t stream = vendor->objects.at(event).recorded_on;
  EXPECT_TRUE(std::ranges::any_of(vendor->objects, [&](const auto& one) { return one.second.serial == stream; }))
      << "the event's stream has gone";
  return *static_cast<std::uint64_t*>(event);
}

Status transfer(void* to, const void* from, std::size_t bytes, void* /*stream*/) {
  return call([&] { std::memcpy(to, from, bytes); });
}

struct Api {
  using Pointer = void*;
  using Stream = void*;
  using Event = void*;
  using Module = void*;
  using Function = void*;
  struct Context {};
  /// One surrounds each call on a device, so it is what makes the driver safe among threads.
  struct Scope {
    explicit Scope(Context /*context*/) : lock(vendor->mutex) {}
    std::scoped_lock<std::recursive_mutex> lock;
  };
  struct Compiler {
    static std::string identity() { return "fake"; }
    static std::string compile(const std::string& /*source*/) {
      check(call([] {}), "compiling a kernel");
      return "binary";
    }
  };

  static constexpr auto kSuccess = Status::success;
  static constexpr auto kNotReady = Status::not_ready;
  static constexpr auto kOutOfMemory = Status::out_of_memory;
  static constexpr int kNotCapturing = 0;
  static constexpr int kNonBlocking = 0;
  static constexpr unsigned kUntimedEvent = 0;
  static constexpr int kMostThreads = 0;
  static constexpr bool kEventsUseTheirStream = true;

  static constexpr auto kFree = &release;
  static constexpr auto kFreePinned = &release;
  static constexpr auto kDestroyStream = &release;
  static constexpr auto kDestroyEvent = &release;
  static constexpr auto kUnloadModule = &release;
  static constexpr auto kCopyToDevice = &transfer;
  static constexpr auto kCopyToHost = &transfer;
  static constexpr auto kAwaitDevice = &await_device;
  static constexpr auto kAllocate = [](void** memory, std::size_t bytes) { return create(memory, bytes, bytes); };
  static constexpr auto kMemoryInfo = [](std::size_t* free, auto) { return answer(free, vendor->free_bytes()); };
  static constexpr auto kFill = [](void* memory, auto...) { return call([&] { use(memory); }); };
  static constexpr auto kIsCapturing = [](auto, int* status) { return answer(status, vendor->capturing != 0); };
  static constexpr auto kCreateStream = [](void** stream, auto) { return create(stream); };
  static constexpr auto kAwaitStream = [](auto) { return await_all(); };
  static constexpr auto kStreamWaitEvent = [](auto, void* event, auto) {
    return call([&] {
      time_of(event);
      ++vendor->stream_waits;
    });
  };
  static constexpr auto kCreateEvent = [](void** event, auto) { return create(event, sizeof vendor->launched); };
  static constexpr auto kRecordEvent = [](void* event, void* stream) {
    return call([&] {
      vendor->objects.at(event).recorded_on = vendor->objects.at(stream).serial;
      *static_cast<std::uint64_t*>(event) = vendor->launched;
    });
  };
  static constexpr auto kQueryEvent = [](void* event) {
    const Status status = call([] {});
    return status == kSuccess && time_of(event) > vendor->finished ? kNotReady : status;
  };
  static constexpr auto kAwaitEvent = [](void* event) {
    return answer(&vendor->finished, std::max(vendor->finished, time_of(event)));
  };
  static constexpr auto kElapsedTime = [](float* time, auto...) { return answer(time, 1); };
  static constexpr auto kLoadModule = [](void** module, auto) { return create(module, 1, 0, true); };
  static constexpr auto kGetFunction = [](void** function, void* module, auto) { return answer(function, module); };
  static constexpr auto kFunctionAttribute = [](int* threads, auto...) {
    return answer(threads, vendor->most_threads);
  };
  static constexpr auto kOccupancy = [](int* blocks, auto...) { return answer(blocks, 1); };

  static void check(Status status, const char* action) {
    if (status != kSuccess) throw gpu::vendor_error(action, "a fault", status == kOutOfMemory);
  }
  static int ordinal_of(Stream /*stream*/) { return 0; }
  static gpu::Whereabouts find_memory(void* /*address*/) { return {}; }
  static gpu::Whereabouts find_in_capture(Stream /*stream*/, void* address) {
    const std::span<std::byte> memory = vendor->allocated_in_capture;
    if (vendor->capturing == 0 || address != memory.data()) return {};
    return {address, 0, memory.size()};
  }
  static std::uint64_t capture_id(Stream /*stream*/) { return vendor->capturing; }
  static bool tie_to_graph(Stream /*stream*/, void (*destroy)(void*), void* data) {
    if (vendor->has_user_objects) vendor->graphs[vendor->capturing].releases.emplace_back([=] { destroy(data); });
    return vendor->has_user_objects;
  }
  static int start() { return 1; }
  static DeviceInfo describe(int /*ordinal*/) { return {.id = "fake", .name = "fake", .memory = vendor->capacity}; }
  static gpu::Target target(int /*ordinal*/) { return gpu::nvidia_target(4, 64 << 10, false); }
  static Compiler compiler(int /*ordinal*/) { return {}; }
  static Context open(int /*ordinal*/) { return {}; }
  static Status allocate_pinned(void** memory, std::size_t bytes) { return create(memory, bytes); }
  static Status allow_shared_bytes(Function /*function*/, std::size_t /*bytes*/) {
    return call([] {});
  }
  static Status launch(Context /*context*/, Function function, const gpu::Dispatch& dispatch, Stream /*stream*/,
                       void** /*arguments*/) {
    return call([&] {
      ++vendor->launched;
      use(function);
      std::ranges::for_each(dispatch.memories, use);
    });
  }
};

}  // namespace

FakeVendor::FakeVendor() : backend(std::make_unique<gpu::StreamBackend<Api>>()) { vendor = this; }

FakeVendor::~FakeVendor() {
  EXPECT_EQ(objects.size(), 0U) << "the vendor's objects were leaked";
  vendor = nullptr;
}

void* FakeVendor::create_stream() {  // NOLINT(readability-convert-member-functions-to-static)
  void* stream = nullptr;
  EXPECT_EQ(create(&stream), Status::success);
  return stream;
}

void FakeVendor::destroy_stream(void* stream) { objects.erase(stream); }

std::uint64_t FakeVendor::capture(const std::function<void()>& calls) {
  capturing = ++serials;
  graphs[capturing] = {};
  calls();
  return std::exchange(capturing, 0);
}

void FakeVendor::destroy_graph(std::uint64_t graph) {
  const auto gone = graphs.extract(graph);
  for (const auto& tell : gone.mapped().releases) tell();
}

std::size_t FakeVendor::free_bytes() const {
  std::size_t free = capacity;
  for (const auto& [handle, object] : objects) free -= object.device_bytes;
  return free;
}

std::size_t FakeVendor::modules() const {
  return static_cast<std::size_t>(std::ranges::count_if(objects, [](const auto& one) { return one.second.is_module; }));
}

}  // namespace upsweep::test
