#include "fake_vendor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <string>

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
    vendor->objects[*handle] = {std::move(room), device_bytes, is_module};
  });
}

Status release(void* handle) {
  const SoundHeap sound;
  const FakeVendor::Object& object = vendor->objects.at(handle);
  EXPECT_LE(object.busy_until, vendor->finished) << "released while a kernel uses it";
  EXPECT_FALSE(vendor->in_graph.contains(&object)) << "released while a graph uses it";
  vendor->objects.erase(handle);
  return Status::success;
}

void use(void* address) {
  if (address == nullptr) return;
  FakeVendor::Object& object = object_at(address);
  if (vendor->is_capturing) {
    vendor->in_graph.insert(&object);
  } else {
    object.busy_until = vendor->launched;
  }
}

template <class T, class V>
Status answer(T* place, V value) {
  return call([&] { *place = static_cast<T>(value); });
}

Status await_all() { return answer(&vendor->finished, vendor->launched); }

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

  static constexpr auto kFree = &release;
  static constexpr auto kFreePinned = &release;
  static constexpr auto kDestroyStream = &release;
  static constexpr auto kDestroyEvent = &release;
  static constexpr auto kUnloadModule = &release;
  static constexpr auto kCopyToDevice = &transfer;
  static constexpr auto kCopyToHost = &transfer;
  static constexpr auto kAwaitDevice = &await_all;
  static constexpr auto kAllocate = [](void** memory, std::size_t bytes) { return create(memory, bytes, bytes); };
  static constexpr auto kMemoryInfo = [](std::size_t* free, auto) { return answer(free, vendor->free_bytes()); };
  static constexpr auto kFill = [](void* memory, auto...) { return call([&] { use(memory); }); };
  static constexpr auto kIsCapturing = [](auto, int* status) { return answer(status, vendor->is_capturing); };
  static constexpr auto kCreateStream = [](void** stream, auto) { return create(stream); };
  static constexpr auto kAwaitStream = [](auto) { return await_all(); };
  static constexpr auto kStreamWaitEvent = [](auto...) { return call([] { ++vendor->stream_waits; }); };
  // An event holds the number of launches before it.
  static constexpr auto kCreateEvent = [](void** event, auto) { return create(event, sizeof vendor->launched); };
  static constexpr auto kRecordEvent = [](void* event, auto) {
    return answer(static_cast<std::uint64_t*>(event), vendor->launched);
  };
  static constexpr auto kQueryEvent = [](void* event) {
    const Status status = call([] {});
    return status == kSuccess && *static_cast<std::uint64_t*>(event) > vendor->finished ? kNotReady : status;
  };
  static constexpr auto kAwaitEvent = [](void* event) {
    return answer(&vendor->finished, std::max(vendor->finished, *static_cast<std::uint64_t*>(event)));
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

std::size_t FakeVendor::free_bytes() const {
  std::size_t free = capacity;
  for (const auto& [handle, object] : objects) free -= object.device_bytes;
  return free;
}

std::size_t FakeVendor::modules() const {
  return static_cast<std::size_t>(std::ranges::count_if(objects, [](const auto& one) { return one.second.is_module; }));
}

}  // namespace upsweep::test
