// Boost.Compute. It allocates its own scratch memory in every call, and has no way to be given any.

#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/core.hpp>
#include <boost/compute/function.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <variant>

#include "suites/suites.hpp"

namespace bench {
namespace {

namespace compute = boost::compute;

compute::device find_device(const std::string& name) {
  for (const compute::device& device : compute::system::devices()) {
    const std::string own = device.name();
    if (own.find(name) != std::string::npos || name.starts_with(own)) return device;
  }
  throw std::runtime_error("Boost.Compute finds no OpenCL device named " + name);
}

class BoostComputeSuite final : public Suite {
 public:
  BoostComputeSuite(const compute::device& device, std::size_t bytes)
      : context_(device),
        queue_(context_, device, compute::command_queue::enable_profiling),
        in_(context_, bytes),
        out_(context_, bytes),
        threads_((device.type() & compute::device::gpu) != 0 ? "" : "boost.compute") {}

  void load(const Task& /*task*/, std::span<const std::byte> input) override {
    queue_.enqueue_write_buffer(in_, 0, input.size(), input.data());
  }

  std::vector<Contender> contenders(const Task& task) override {
    const auto copy = [this, bytes = task.input_bytes()] { queue_.enqueue_copy_buffer(in_, out_, 0, 0, bytes); };
    std::vector<Contender> contenders = {{"clEnqueueCopyBuffer", Role::copy, copy, threads_}};
    if (task.cut != Cut::none || task.has_algorithm() || task.is_ordering() || task.is_grouping()) return contenders;

    // Its kernels count in 32 bits. Its GPU scan ignores an output's offset, and swaps the operands of the operator.
    if (task.count > std::numeric_limits<std::int32_t>::max() || task.out_offset != 0) return contenders;
    const auto add = [&]<class W>(W) {
      if constexpr (!W::kAffine && !W::kFused) contenders.push_back({"boost", Role::peer, bind<W>(task), threads_});
    };
    std::visit(add, task.work);
    return contenders;
  }

  double time(const std::function<void()>& calls) override {
    const compute::event start = queue_.enqueue_marker();
    calls();
    const compute::event stop = queue_.enqueue_marker();
    queue_.finish();
    const auto nanoseconds = [](const compute::event& event) {
      return event.get_profiling_info<cl_ulong>(CL_PROFILING_COMMAND_END);
    };
    return static_cast<double>(nanoseconds(stop) - nanoseconds(start)) * 1e-9;
  }

  void collect(const std::function<void()>& call, std::size_t first, std::span<std::byte> result) override {
    const std::uint32_t pattern = 0xffffffff;  // sizes and offsets are whole words
    queue_.enqueue_fill_buffer(out_, &pattern, sizeof pattern, first, result.size());
    call();
    queue_.enqueue_read_buffer(out_, first, result.size(), result.data());
  }

 private:
  template <class W, class T = typename W::Item>
  std::function<void()> bind(const Task& task) {
    const auto begin = compute::make_buffer_iterator<T>(in_, task.in_offset);
    const auto end = compute::make_buffer_iterator<T>(in_, task.in_offset + task.count);
    const auto out = compute::make_buffer_iterator<T>(out_, 0);
    if constexpr (W::kPrimitive == Primitive::map) {
      const auto f = compute::make_function_from_source<T(T)>("f", "float f(float x) { return 2 * x + 1; }");
      return [this, begin, end, out, f] { compute::transform(begin, end, out, f, queue_); };
    } else if constexpr (W::kPrimitive == Primitive::reduce) {
      return [this, begin, end, out] { compute::reduce(begin, end, out, queue_); };
    } else if constexpr (W::kPrimitive == Primitive::inclusive_scan) {
      return [this, begin, end, out] { compute::inclusive_scan(begin, end, out, queue_); };
    } else {
      return [this, begin, end, out] { compute::exclusive_scan(begin, end, out, queue_); };
    }
  }

  compute::context context_;
  compute::command_queue queue_;
  compute::buffer in_;
  compute::buffer out_;
  std::string threads_;
};

}  // namespace

std::unique_ptr<Suite> make_boost_compute_suite(const std::string& device_name, std::size_t bytes) {
  return std::make_unique<BoostComputeSuite>(find_device(device_name), bytes);
}

}  // namespace bench
