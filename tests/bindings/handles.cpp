// Devices, queues, buffers and errors, through the C interface.

#include <array>
#include <cstdint>
#include <thread>
#include <upsweep/device.hpp>

#include "support.hpp"

namespace bindings {
namespace {

using Handles = Fixture;
using Floats = std::vector<float>;

upsweep_device_info info_of(const upsweep_queue* queue) {
  upsweep_device* device = nullptr;
  upsweep_device_info info{};
  check(upsweep_queue_device(queue, &device));
  check(upsweep_device_describe(device, &info));
  return info;
}

TEST_F(Handles, NumbersAndNamesGiveTheDevicesOfCpp) {
  const auto all = upsweep::devices();
  int count = 0;
  check(upsweep_device_count(&count));
  ASSERT_EQ(static_cast<std::size_t>(count), all.size());
  upsweep_device* numbered = nullptr;
  upsweep_device* named = nullptr;
  for (int number = 0; number < count; ++number) {
    const upsweep::DeviceInfo& want = all[static_cast<std::size_t>(number)];
    upsweep_device_info info{};
    check(upsweep_device_by_number(number, &numbered));
    check(upsweep_device_describe(numbered, &info));
    EXPECT_EQ(info.id, want.id);
    EXPECT_EQ(info.name, want.name);
    EXPECT_EQ(info.memory, want.memory);
    EXPECT_EQ(info.is_gpu != 0, want.is_gpu);
    check(upsweep_device_by_name(info.id, &named));
    EXPECT_EQ(named, numbered);
  }
  EXPECT_TRUE(refused(upsweep_device_by_number(count, &numbered), "no device number", UPSWEEP_NO_DEVICE));
  EXPECT_EQ(numbered, nullptr);
  EXPECT_TRUE(refused(upsweep_device_by_number(-1, &numbered), "number -1", UPSWEEP_NO_DEVICE));
  EXPECT_TRUE(refused(upsweep_device_by_name("abacus", &named), "upsweep_device_by_name: \"abacus\" is not a backend"));
  EXPECT_EQ(info_of(queue_on(" CPU\r\n").get()).backend, UPSWEEP_CPU);
  EXPECT_EQ(upsweep_version(), upsweep::version());
}

TEST_F(Handles, SliceSharesMemoryAndOutlivesItsBuffer) {
  const Floats items{1, 2, 3, 4};
  upsweep_buffer* whole = nullptr;
  upsweep_buffer* middle = nullptr;
  check(upsweep_upload(q, UPSWEEP_FLOAT, items.data(), 4, &whole));
  check(upsweep_buffer_slice(whole, 1, 2, &middle));
  check(upsweep_write(q, own(middle), UPSWEEP_FLOAT, items.data() + 2, 2));
  EXPECT_EQ(download<float>(whole), (Floats{1, 3, 4, 4}));
  upsweep_buffer_destroy(whole);
  EXPECT_EQ(download<float>(middle), (Floats{3, 4}));
  EXPECT_EQ(upsweep_buffer_type(middle), UPSWEEP_FLOAT);
  EXPECT_TRUE(refused(upsweep_buffer_slice(middle, 1, 2, &whole), "2 items from offset 1", UPSWEEP_OUT_OF_RANGE));
  EXPECT_EQ(whole, nullptr);
}

TEST_F(Handles, WrongTypesAndSizesAreRefused) {
  upsweep_buffer* x = bind<float>("x", {1, 2});
  upsweep_buffer* made = nullptr;
  std::array<double, 3> host{};
  EXPECT_TRUE(refused(upsweep_read(q, x, UPSWEEP_INT32, host.data(), 2), "are int32 and the buffer holds float"));
  EXPECT_TRUE(refused(upsweep_write(q, x, UPSWEEP_FLOAT, host.data(), 3), "3 items and the buffer has 2"));
  for (const int type : {0, -1, 14, int{UPSWEEP_CPU}}) {
    EXPECT_TRUE(refused(upsweep_allocate(q, type, 1, &made), "is not an upsweep_type"));
  }
  EXPECT_TRUE(refused(upsweep_allocate(q, UPSWEEP_FLOAT, SIZE_MAX, &made), "negative count"));
  EXPECT_TRUE(refused(upsweep_allocate(q, UPSWEEP_INT8, std::size_t{1} << 60, &made), "upsweep_allocate on ",
                      UPSWEEP_OUT_OF_MEMORY));
  EXPECT_TRUE(refused(upsweep_buffer_wrap(q, UPSWEEP_FLOAT, UPSWEEP_FLOAT, host.data(), 1, &made), "upsweep_backend"));
}

TEST_F(Handles, NullIsRefusedByName) {
  upsweep_buffer* x = bind<float>("x", {1});
  upsweep_buffer* buffer = nullptr;
  upsweep_queue* made = nullptr;
  upsweep_device* device = nullptr;
  upsweep_device_info info{};
  void* native = nullptr;
  std::size_t offset = 0;
  float item = 0;
  EXPECT_TRUE(refused(upsweep_device_by_name("cpu", nullptr), "result is null"));
  EXPECT_TRUE(refused(upsweep_device_count(nullptr), "count is null"));
  EXPECT_TRUE(refused(upsweep_device_describe(nullptr, &info), "device is null"));
  EXPECT_TRUE(refused(upsweep_queue_create(nullptr, &made), "upsweep_queue_create: the device is null"));
  EXPECT_TRUE(refused(upsweep_queue_device(nullptr, &device), "queue is null"));
  EXPECT_TRUE(refused(upsweep_finish(nullptr), "queue is null"));
  EXPECT_TRUE(refused(upsweep_allocate(nullptr, UPSWEEP_FLOAT, 1, &buffer), "queue is null"));
  EXPECT_TRUE(refused(upsweep_upload(q, UPSWEEP_FLOAT, nullptr, 1, &buffer), "items is null"));
  EXPECT_TRUE(refused(upsweep_write(q, nullptr, UPSWEEP_FLOAT, &item, 1), "buffer is null"));
  EXPECT_TRUE(refused(upsweep_read(q, x, UPSWEEP_FLOAT, nullptr, 1), "items is null"));
  EXPECT_TRUE(refused(upsweep_buffer_slice(nullptr, 0, 0, &buffer), "buffer is null"));
  EXPECT_TRUE(refused(upsweep_buffer_wrap(q, info_of(q).backend, UPSWEEP_FLOAT, nullptr, 1, &buffer), "is null"));
  EXPECT_TRUE(refused(upsweep_queue_native(nullptr, UPSWEEP_CPU, &native), "queue is null"));
  EXPECT_TRUE(refused(upsweep_buffer_native(nullptr, UPSWEEP_CPU, &native, &offset), "buffer is null"));
  EXPECT_TRUE(refused(upsweep_map(nullptr, "1", x, nullptr, 0), "queue is null"));
  EXPECT_TRUE(refused(upsweep_map(q, nullptr, x, nullptr, 0), "expression is null"));
  EXPECT_TRUE(refused(upsweep_map(q, "1", x, nullptr, 1), "arguments is null"));
  EXPECT_TRUE(refused(fold(upsweep_reduce, "x", nullptr), "upsweep_reduce: the output buffer is null"));
  EXPECT_EQ(upsweep_buffer_size(nullptr), 0U);
  EXPECT_EQ(upsweep_buffer_type(nullptr), 0);
  upsweep_buffer_destroy(nullptr);
  upsweep_queue_destroy(nullptr);
}

TEST_F(Handles, EachThreadHasItsOwnMessage) {
  EXPECT_NE(upsweep_finish(nullptr), UPSWEEP_OK);
  std::thread([] {
    EXPECT_STREQ(upsweep_last_error(), "");
    EXPECT_TRUE(refused(upsweep_device_count(nullptr), "count"));
  }).join();
  check(upsweep_finish(q));
  EXPECT_STREQ(upsweep_last_error(), "upsweep_finish: the queue is null");
}

TEST_F(Handles, HostMemoryIsUsedWhereItLies) {
  const Queue cpu = queue_on("cpu");
  const Floats in{1, 2, 3};
  Floats out(3);
  upsweep_buffer* x = nullptr;
  upsweep_buffer* y = nullptr;
  check(upsweep_buffer_wrap_const(cpu.get(), UPSWEEP_CPU, UPSWEEP_FLOAT, in.data(), 3, &x));
  check(upsweep_buffer_wrap(cpu.get(), UPSWEEP_CPU, UPSWEEP_FLOAT, out.data(), 3, &y));
  const upsweep_argument argument{"x", own(x), 0, nullptr};
  check(upsweep_inclusive_scan(cpu.get(), "x", own(y), nullptr, nullptr, &argument, 1));
  check(upsweep_finish(cpu.get()));
  EXPECT_EQ(out, (Floats{1, 3, 6}));
  EXPECT_TRUE(refused(upsweep_map(cpu.get(), "0", x, nullptr, 0), "const"));
  EXPECT_TRUE(refused(upsweep_buffer_wrap(cpu.get(), UPSWEEP_CUDA, UPSWEEP_FLOAT, out.data(), 3, &y), "cuda"));
}

TEST_F(Handles, NativeHandlesWrapBackToTheSameQueueAndMemory) {
  const upsweep_backend backend = info_of(q).backend;
  upsweep_buffer* whole = bind<float>("x", {1, 2, 3, 4});
  upsweep_buffer* tail = nullptr;
  check(upsweep_buffer_slice(whole, 1, 3, &tail));
  void* stream = nullptr;
  void* memory = nullptr;
  std::size_t offset = 1;
  check(upsweep_queue_native(q, backend, &stream));
  check(upsweep_buffer_native(own(tail), backend, &memory, &offset));
  ASSERT_EQ(offset, backend == UPSWEEP_OPENCL ? sizeof(float) : 0);

  upsweep_queue* wrapped = nullptr;
  upsweep_buffer* view = nullptr;
  check(upsweep_queue_wrap(backend, stream, &wrapped));
  const Queue owner(wrapped, upsweep_queue_destroy);
  check(upsweep_buffer_wrap(wrapped, backend, UPSWEEP_FLOAT, memory, 2, &view));
  check(upsweep_map(wrapped, "9", own(view), nullptr, 0));
  EXPECT_EQ(download<float>(whole), offset == 0 ? (Floats{1, 9, 9, 4}) : (Floats{9, 9, 3, 4}));
}

}  // namespace
}  // namespace bindings
