// The host as a device. Its queues do their work before a call returns.

#include "backend/backend.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <chrono>
#include <new>

#include "backend/shortage.hpp"
#include "cpu/atomics/claim.hpp"
#include "cpu/native/promoter.hpp"
#include "cpu/primitives/primitives.hpp"
#include "cpu/threads/copy.hpp"
#include "cpu/vector/target_choice.hpp"

namespace upsweep::cpu {
namespace {

/// A call that moves more than this would only flush the caches, so it prefetches and writes around them.
constexpr std::uint64_t kCacheBytes = 32 << 20;

/// Reading the clock would slow a shorter call, and native code would hardly speed it up.
constexpr std::uint64_t kFewestTimedItems = 256;

/// Lines that have just been read are in the cache already, and are slow to write around it.
bool writes_over_input(const Kernel& kernel, const backend::Launch& launch) {
  const std::span outputs = std::span(kernel.program.slots).first(launch.buffers.size());
  const std::span inputs = kernel.stage(0).program.slots;
  for (std::size_t out = 0; out < outputs.size(); ++out) {
    if (outputs[out].role != ir::Role::write) continue;
    for (std::size_t in = 0; in < outputs.size(); ++in) {
      if (inputs[in].role == ir::Role::read && address_of(launch.buffers[in]) == address_of(launch.buffers[out]))
        return true;
    }
  }
  return false;
}

struct sysinfo system_information() {
  struct sysinfo information = {};
  sysinfo(&information);
  return information;
}

class Memory final : public backend::Memory {
 public:
  explicit Memory(std::size_t bytes) : backend::Memory(allocate(bytes)), alignment_(alignment_for(bytes)) {}
  ~Memory() override { ::operator delete(handle(), alignment_); }

 private:
  static constexpr std::size_t kHugePage = 2 << 20;

  static bool is_large(std::size_t bytes) { return bytes >= 2 * kHugePage; }
  static std::align_val_t alignment_for(std::size_t bytes) {
    return std::align_val_t{is_large(bytes) ? kHugePage : 64};
  }

  static void* allocate(std::size_t bytes) {
    // A system that overcommits would grant more than it has, and kill the process later.
    const bool can_exist = !is_large(bytes) || bytes / system_information().mem_unit <=
                                                   system_information().totalram + system_information().totalswap;
    void* const memory = can_exist ? ::operator new(bytes, alignment_for(bytes), std::nothrow) : nullptr;
    if (memory == nullptr) throw backend::out_of_host_memory(bytes);
    if (is_large(bytes)) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  std::align_val_t alignment_;
};

class Event final : public backend::Event {
 public:
  bool has_happened() override { return true; }
  void wait() override {}
  double seconds_since(backend::Event& earlier) override {
    return std::chrono::duration<double>(time_ - static_cast<Event&>(earlier).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class Queue final : public backend::Queue {
 public:
  Queue(backend::Host& host, Promoter& promoter) : workers_(host), promoter_(promoter) {}

  // A buffer may wrap the very range that is copied.
  void write(void* handle, std::size_t offset, const void* source, std::size_t bytes) override {
    copy_bytes(static_cast<std::byte*>(handle) + offset, source, bytes, Source::is_left);
  }

  void read(void* handle, std::size_t offset, void* destination, std::size_t bytes) override {
    copy_bytes(destination, static_cast<std::byte*>(handle) + offset, bytes, Source::is_rewritten);
  }

  void launch(const backend::Kernel& compiled, const backend::Launch& launch) override {
    const auto& kernel = static_cast<const Kernel&>(compiled);
    if (!kernel.program.has_count_of_items()) {
      start(kernel, launch);
      return;
    }
    backend::Launch cut = launch;
    cut.cut_to(evaluate(kernel.count, {launch, false, nullptr, kNoNativeCode}, workers_.shared_arena()), kernel.kind);
    if (cut.outputs != 0) start(kernel, cut);
  }

  void finish() override {}
  std::unique_ptr<backend::Event> record() override { return std::make_unique<Event>(); }
  void wait(backend::Event& /*event*/) override {}

 private:
  void start(const Kernel& kernel, const backend::Launch& launch) {
    const std::uint64_t items = items_of(kernel, launch);
    if (kernel.direct.run != nullptr && items * kernel.input_bytes <= kMostDirectBytes) {
      kernel.direct.run(kernel, launch);
      return;
    }
    bool is_timed = false;
    for (std::size_t s = 0; s < kernel.stages() && std::max(items, launch.lines.count) >= kFewestTimedItems; ++s) {
      if (!promoter_.may_promote(kernel.stage(s))) continue;
      promoter_.promote_if_due(kernel.stage(s));
      is_timed = true;
    }
    const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point();
    run(kernel, launch, items);
    if (!is_timed) return;
    const std::int64_t share =
        std::chrono::nanoseconds(Clock::now() - start).count() / static_cast<std::int64_t>(kernel.stages());
    for (std::size_t s = 0; s < kernel.stages(); ++s) kernel.stage(s).promotion.nanoseconds += share;
  }

  void run(const Kernel& kernel, const backend::Launch& launch, std::uint64_t items) {
    const std::uint64_t results = (has_segments(kernel) ? 1 : launch.lines.count) * launch.outputs;
    const std::uint64_t bytes = items * kernel.stage(0).input_bytes + results * kernel.output_bytes;
    const bool is_cold = bytes > kCacheBytes;
    const Context context{launch, is_cold, is_cold && !writes_over_input(kernel, launch) ? streaming_copy() : nullptr,
                          kernel.promotion.code()};
    const Claim claim(kernel.added, launch);
    const bool has_totals = kernel.stages() > 1;
    switch (kernel.kind) {
      case ir::Kind::map:
        if (has_totals) {
          run_fused_rows(kernel, context, workers_);
        } else {
          (kernel.program.layout == ir::Layout::columns ? run_transpose : run_map)(kernel, context, workers_);
        }
        break;
      case ir::Kind::reduce:
        run_trees(has_totals ? run_fused_rows : run_reduce, kernel, context);
        break;
      case ir::Kind::inclusive_scan:
      case ir::Kind::exclusive_scan:
        run_trees(kernel.program.marking == ir::Marking::ranks ? run_ranks : run_scan, kernel, context);
        break;
      case ir::Kind::sort:
      case ir::Kind::top_k:
        run_phases(run_sort, kernel, context);
        break;
      case ir::Kind::merge:
        run_phases(run_merge, kernel, context);
        break;
      case ir::Kind::partition:
        run_phases(run_partition, kernel, context);
        break;
      case ir::Kind::histogram:
        run_phases(ir::is_float(kernel.program.fields.back()) ? run_tree_sums : run_histogram, kernel, context);
        break;
    }
    workers_.end_launch();
  }

  void run_trees(decltype(run_scan)* run_lines, const Kernel& kernel, const Context& context) {
    if (has_segments(kernel)) {
      run_phases(run_segments, kernel, context);
    } else {
      run_lines(kernel, context, workers_);
    }
  }

  /// For a primitive that does some of its work outside Workers::run.
  void run_phases(decltype(run_sort)* primitive, const Kernel& kernel, const Context& context) {
    const ir::StandardFloatMode mode;
    primitive(kernel, context, workers_);
    workers_.end_phases();
  }

  Workers workers_;
  Promoter& promoter_;
};

class Device final : public backend::Device {
 public:
  explicit Device(backend::Host& host) : host_(host), promoter_(host) {}

  std::unique_ptr<backend::Memory> allocate(std::size_t bytes) override { return std::make_unique<Memory>(bytes); }
  std::unique_ptr<backend::Queue> create_queue(std::optional<void*> /*lent*/) override {
    return std::make_unique<Queue>(host_, promoter_);
  }
  std::unique_ptr<backend::Kernel> compile(const ir::Program& program) override {
    auto kernel =
        program.totals.empty() ? std::make_unique<Kernel>(program) : std::make_unique<Kernel>(Stages(program));
    for (std::size_t s = 0; s < kernel->stages(); ++s) promoter_.welcome(kernel->stage(s));
    return kernel;
  }
  [[nodiscard]] bool fuses(const backend::Lines& rows) const override { return suits_fused_rows(rows); }
  [[nodiscard]] bool sums_by_trees(std::uint64_t cells) const override {
    return suits_tree_sums(cells, copying_threads());
  }
  [[nodiscard]] unsigned copying_threads() const override {
    Cores cores;
    cores.find();
    return cores.threads();
  }

 private:
  backend::Host& host_;
  Promoter promoter_;
};

class Backend final : public backend::Backend {
 public:
  std::vector<DeviceInfo> devices() override {
    const auto system = system_information();
    DeviceInfo host;
    Cores cores;
    cores.find();
    host.name = fmt::format("{} processors with {}", cores.count(), instruction_set());
    host.memory = system.totalram * system.mem_unit;
    return {host};
  }

  std::unique_ptr<backend::Device> open(backend::Home /*home*/, backend::Host& host) override {
    return std::make_unique<Device>(host);
  }
};

}  // namespace
}  // namespace upsweep::cpu

std::unique_ptr<upsweep::backend::Backend> upsweep::backend::create_builtin() {
  cpu::choose_target();
  return std::make_unique<cpu::Backend>();
}
