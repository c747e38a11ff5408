// A program's own OpenCL context, queues and memory, on the device that UPSWEEP_BACKEND names.

#define CL_TARGET_OPENCL_VERSION 120

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <upsweep/cpu.hpp>
#include <upsweep/opencl.hpp>
#include <upsweep/reference.hpp>
#include <vector>

#include "refusal.hpp"

namespace {

using up::opencl::native;
using up::opencl::wrap;

constexpr std::size_t kCount = 10'000;
constexpr std::size_t kBytes = kCount * sizeof(int);

class Opencl : public testing::Test {
 public:
  Opencl() { std::iota(items.begin(), items.end(), 1); }
  ~Opencl() override {
    for (cl_mem memory : memories_) clReleaseMemObject(memory);
    for (cl_command_queue made : queues_) clReleaseCommandQueue(made);
    clReleaseContext(context);
  }

 protected:
  cl_command_queue make_queue(cl_command_queue_properties properties = 0) {
    return queues_.emplace_back(clCreateCommandQueue(context, id, properties, nullptr));
  }
  cl_mem make_memory(cl_mem_flags flags = CL_MEM_READ_WRITE) {
    return memories_.emplace_back(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, kBytes, items.data(), nullptr));
  }
  cl_mem make_part(cl_mem whole, std::size_t first, std::size_t count) {
    const cl_buffer_region region{first * sizeof(int), count * sizeof(int)};
    return memories_.emplace_back(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  }

 private:
  std::vector<cl_mem> memories_;
  std::vector<cl_command_queue> queues_;

 protected:
  up::Queue ours;
  cl_device_id id = native(ours.device()).id;
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = make_queue();
  up::Queue q = wrap(queue);
  std::vector<int> items = std::vector<int>(kCount);
};

std::vector<int> read(cl_command_queue queue, cl_mem memory, std::size_t offset, std::size_t count) {
  std::vector<int> found(count);
  EXPECT_EQ(clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, count * sizeof(int), found.data(), 0, nullptr, nullptr),
            CL_SUCCESS);
  return found;
}

TEST_F(Opencl, WorksInOrderWithTheProgramsCommands) {
  cl_mem memory = make_memory();
  const auto x = wrap<int>(q, memory);
  const int seven = 7;
  ASSERT_EQ(clEnqueueFillBuffer(queue, memory, &seven, sizeof seven, 0, sizeof seven, 0, nullptr, nullptr), CL_SUCCESS);
  up::inclusive_scan(q, x, x);
  items[0] = seven;
  EXPECT_EQ(read(queue, memory, 0, kCount), up::reference::inclusive_scan(items));
  EXPECT_EQ(native(q), queue);
  EXPECT_EQ(native(q.device()).context, context);
  EXPECT_EQ(q.device().id(), ours.device().id());
}

TEST_F(Opencl, MakesOneDeviceOfEachContext) {
  EXPECT_TRUE(wrap(make_queue()).device() == q.device());
  EXPECT_FALSE(q.device() == ours.device());
  EXPECT_TRUE(wrap(native(ours)).device() == ours.device());
}

TEST_F(Opencl, HandsOutItsOwnHandles) {
  const auto x = ours.upload(items);
  auto [memory, offset] = native(x.slice(5, 2));
  EXPECT_EQ(read(native(ours), memory, offset, 2), (std::vector{6, 7}));
  EXPECT_EQ(native(up::Buffer<int>()).memory, nullptr);
}

TEST_F(Opencl, KeepsWhatTheProgramReleases) {
  cl_command_queue brief = clCreateCommandQueue(context, id, 0, nullptr);
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, items.data(), nullptr);
  const up::Queue kept = wrap(brief);
  const auto x = wrap<const int>(kept, memory, 1, 3);
  clReleaseMemObject(memory);
  clReleaseCommandQueue(brief);
  EXPECT_EQ(up::reduce(kept, x).get(), 2 + 3 + 4);
}

TEST_F(Opencl, SeesThroughSubBuffers) {
  cl_mem whole = make_memory();
  const auto part = wrap<int>(q, make_part(whole, 1024, 2048));
  EXPECT_EQ(part.size(), 2048U);
  EXPECT_EQ(q.download(part.slice(0, 1)), std::vector{1025});
  EXPECT_TRUE(is_refused("overlaps", [&] { up::map(q, part, wrap<int>(q, whole, 0, 2048)); }));
  EXPECT_TRUE(is_refused("overlaps", [&] { up::map(q, part, wrap<int>(q, whole, 1024, 2048)); }));
  EXPECT_EQ(native(part).memory, whole);
  EXPECT_EQ(native(part).offset, 1024 * sizeof(int));
  up::map(q, part, wrap<int>(q, make_part(whole, 3072, 2048)));
  EXPECT_EQ(read(queue, whole, 3071 * sizeof(int), 2), (std::vector{3072, 1025}));
}

TEST_F(Opencl, RefusesAnotherContextsMemory) {
  cl_mem memory = make_memory();
  EXPECT_TRUE(is_refused("another context", [&] { return wrap<int>(ours, memory); }));
  EXPECT_TRUE(is_refused("another context", [&] { return up::reduce(ours, wrap<int>(q, memory)); }));
  EXPECT_TRUE(is_refused("another context", [&] { return up::reduce(q, ours.upload(items)); }));
  EXPECT_TRUE(is_refused("not of the opencl", [&] { return wrap<int>(up::Queue(up::Device("cpu")), memory); }));
  EXPECT_TRUE(is_refused("not of the cpu", [&] { return up::cpu::wrap(q, items); }));
}

TEST_F(Opencl, RespectsAccessFlags) {
  const auto in = wrap<int>(q, make_memory(CL_MEM_READ_ONLY));
  const auto out = wrap<int>(q, make_memory(CL_MEM_WRITE_ONLY));
  EXPECT_TRUE(is_refused("CL_MEM_READ_ONLY", [&] { up::fill(q, in, 0); }));
  EXPECT_TRUE(is_refused("CL_MEM_WRITE_ONLY", [&] { return up::reduce(q, out); }));
  items[0] = -5;
  q.write(in, items);
  up::map(q, in, out);
  EXPECT_EQ(q.download(out), items);
}

// It would otherwise keep items there between its passes.
TEST_F(Opencl, ASortTakesScratchInThePlaceOfWriteOnlyMemory) {
  constexpr std::size_t kMany = 100'000;
  cl_mem memory = clCreateBuffer(context, CL_MEM_WRITE_ONLY, kMany * sizeof(int), nullptr, nullptr);
  const auto out = wrap<int>(q, memory);
  clReleaseMemObject(memory);
  up::sort(q, up::reverse(up::iota<int>(kMany)), out);
  EXPECT_GE(q.device().statistics().scratch_bytes, 2 * kMany * sizeof(int));
  EXPECT_TRUE(std::ranges::is_sorted(q.download(out)));
}

TEST_F(Opencl, RespectsHostAccessFlags) {
  const auto in = wrap<int>(q, make_memory(CL_MEM_HOST_WRITE_ONLY));
  const auto out = wrap<int>(q, make_memory(CL_MEM_HOST_READ_ONLY));
  EXPECT_TRUE(is_refused("CL_MEM_HOST_WRITE_ONLY", [&] { return q.download(in); }));
  EXPECT_TRUE(is_refused("CL_MEM_HOST_READ_ONLY", [&] { q.write(out, items); }));
  items[0] = -5;
  q.write(in, items);
  up::map(q, in, out);
  EXPECT_EQ(q.download(out), items);
}

TEST_F(Opencl, RefusesWhatItCannotUse) {
  cl_mem memory = make_memory();
  EXPECT_TRUE(is_refused("null", [] { return wrap(nullptr); }));
  EXPECT_TRUE(is_refused("null", [&] { return wrap<int>(q, nullptr); }));
  EXPECT_TRUE(is_refused("in-order", [&] { return wrap(make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)); }));
  EXPECT_TRUE(is_refused("not of bytes", [&] { return wrap<int>(q, memory, 0, kBytes); }, up::Errc::out_of_range));
  EXPECT_TRUE(is_refused("room for", [&] { return wrap<int>(q, memory, kCount + 1, 1); }, up::Errc::out_of_range));
  EXPECT_TRUE(is_refused("room for", [&] { return wrap<int>(q, memory, 1, SIZE_MAX - 1); }, up::Errc::out_of_range));

  cl_mem askew = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes / 2, &items[1], nullptr);
  EXPECT_TRUE(is_refused("aligned", [&] { return wrap<int>(q, askew); }));
  clReleaseMemObject(askew);
}

TEST_F(Opencl, TimesAQueueThatHasNoProfiling) {
  const up::Event start = q.record();
  up::fill(q, q.allocate<int>(kCount), 1);
  EXPECT_GT(up::elapsed(start, q.record()).count(), 0);
  const up::Event profiled = wrap(make_queue(CL_QUEUE_PROFILING_ENABLE)).record();
  EXPECT_TRUE(is_refused("clocks differ", [&] { return up::elapsed(start, profiled); }));
}

// It would hang if a call waited.
TEST_F(Opencl, RunsFarAheadOfTheDeviceWithScalarsThatAreKept) {
  cl_command_queue commands = make_queue();
  const up::Queue gated = wrap(commands);
  const auto x = gated.upload<int>({1, 2, 3});
  EXPECT_EQ(up::reduce(gated, x).get(), 6);
  cl_event gate = clCreateUserEvent(context, nullptr);
  ASSERT_EQ(clEnqueueBarrierWithWaitList(commands, 1, &gate, nullptr), CL_SUCCESS);
  std::vector<up::Scalar<std::int64_t>> totals(100);
  for (auto& total : totals) total = up::reduce(gated, x);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  for (const auto& total : totals) EXPECT_EQ(total.get(), 6);
}

}  // namespace
