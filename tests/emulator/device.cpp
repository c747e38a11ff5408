#include "device.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/queue.hpp"
#include "shell.hpp"

namespace upsweep::test {
namespace {

constexpr auto kOptions =
    "-std=c++20 -O1 -g1 -w -shared -fPIC -fvisibility=hidden -ffp-contract=off -fno-strict-aliasing "
    "-fsanitize=address,alignment,bounds,shift -fno-sanitize-recover=all";

class Memory final : public backend::Memory {
 public:
  explicit Memory(std::unique_ptr<Bytes> bytes) : backend::Memory(bytes->data()), bytes_(std::move(bytes)) {}

 private:
  std::unique_ptr<Bytes> bytes_;
};

struct EmulatedEvent final : backend::Event {
  bool has_happened() override { return true; }
  void wait() override {}
  double seconds_since(backend::Event& /*earlier*/) override { return 0; }
};

class Module final : public gpu::Module {
 public:
  using Entry = void (*)(const void* parameters, void* const* memories);

  Module(const gpu::Source& source, const std::string& binary) : lanes_(source.plan.lanes) {
    if (!file_ || std::fwrite(binary.data(), binary.size(), 1, file_.get()) != 1 || std::fflush(file_.get()) != 0) {
      throw std::system_error(errno, std::generic_category(), "writing a kernel");
    }
    library_.reset(dlopen(fmt::format("/proc/{}/fd/{}", getpid(), fileno(file_.get())).c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!library_) throw std::runtime_error(dlerror());
    for (const char* name : source.entries) {
      entries_.push_back(reinterpret_cast<Entry>(dlsym(library_.get(), fmt::format("call_{}", name).c_str())));
    }
  }

  [[nodiscard]] std::size_t most_threads() const override { return SIZE_MAX; }
  [[nodiscard]] std::optional<std::size_t> resident_blocks() const override { return 1; }
  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] Entry entry(std::size_t index) const { return entries_.at(index); }

 private:
  std::size_t lanes_;
  // It has no name, so a test that dies leaves nothing behind. It stays open for the sanitizer to read lines from.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), &std::fclose};
  std::unique_ptr<void, int (*)(void*)> library_{nullptr, &dlclose};
  std::vector<Entry> entries_;
};

class EmulatedQueue final : public gpu::Queue {
 public:
  EmulatedQueue(gpu::Device& device, const gpu::Limits& limits, Conditions& conditions)
      : gpu::Queue(device), limits_(limits), conditions_(conditions) {}

  void write(void* handle, std::size_t offset, const void* source, std::size_t bytes) override {
    spoil_capture();
    std::memcpy(static_cast<std::byte*>(handle) + offset, source, bytes);
  }
  void read(void* handle, std::size_t offset, void* destination, std::size_t bytes) override {
    spoil_capture();
    std::memcpy(destination, static_cast<std::byte*>(handle) + offset, bytes);
  }
  void finish() override { spoil_capture(); }
  std::unique_ptr<backend::Event> record() override {
    spoil_capture();
    return std::make_unique<EmulatedEvent>();
  }
  bool is_capturing() override { return conditions_.capture != nullptr; }
  void wait(backend::Event& /*event*/) override {}

 private:
  void spoil_capture() {
    if (is_capturing()) throw std::logic_error("the host waited during a capture");
  }

  void enqueue(const std::function<void()>& work) {
    if (is_capturing()) {
      conditions_.capture->push_back(work);
    } else {
      work();
    }
  }

  void clear(void* handle, std::size_t bytes) override {
    enqueue([=] { std::memset(handle, 0, bytes); });
  }

  void dispatch(const gpu::Dispatch& dispatch) override {
    if (dispatch.threads > limits_.threads_per_block || dispatch.shared_bytes > limits_.shared_bytes_per_block) {
      fail_launch(fmt::format("a block of {} threads and {} shared bytes is too large for the device", dispatch.threads,
                              dispatch.shared_bytes));
    }
    const auto& module = static_cast<const Module&>(dispatch.module);
    // Copies of exact size show a kernel that takes more than it is given.
    const std::vector parameters(dispatch.parameters.begin(), dispatch.parameters.end());
    const std::vector memories(dispatch.memories.begin(), dispatch.memories.end());
    ++conditions_.launches;
    enqueue([this, &module, dispatch, parameters, memories] {
      run_grid(dispatch.blocks, {module.lanes(), dispatch.threads, dispatch.shared_bytes}, conditions_.schedule,
               conditions_.random, [&] { module.entry(dispatch.entry)(parameters.data(), memories.data()); });
    });
  }

  gpu::Limits limits_;
  Conditions& conditions_;
};

/// Keeps kernels out of the disk cache, whose key covers neither the prelude's files nor a mutation.
class UncachedHost final : public backend::Host {
 public:
  explicit UncachedHost(backend::Host& runtime) : runtime_(runtime) {}

  std::string cached_binary(std::string_view /*key*/, const std::function<std::string()>& compile) override {
    return compile();
  }
  void replace_binary(std::string_view /*key*/, std::string_view /*binary*/) override {}
  void count_kernel(bool /*was_compiled*/) override {}
  std::unique_ptr<backend::Memory> allocate_scratch(std::size_t bytes) override {
    return runtime_.allocate_scratch(bytes);
  }
  void log(std::string_view /*message*/) override {}

 private:
  backend::Host& runtime_;
};

class EmulatedDevice final : public gpu::Device {
 public:
  EmulatedDevice(backend::Host& host, const Model& model, Conditions& conditions)
      : gpu::Device(host, {model.limits, model.tuning, "#include \"prelude.hpp\"\n"}),
        model_(model),
        conditions_(conditions) {}

  std::unique_ptr<backend::Memory> allocate(std::size_t bytes) override {
    return std::make_unique<Memory>(std::make_unique<Bytes>(bytes));
  }
  std::unique_ptr<backend::Queue> create_queue(std::optional<void*> /*lent*/) override {
    return std::make_unique<EmulatedQueue>(*this, model_.limits, conditions_);
  }

 private:
  [[nodiscard]] std::string compiler_identity() const override { return HOST_COMPILER; }

  std::string build(const gpu::Source& source) override {
    std::string text = source.text;
    model_.mutate(text);
    for (const char* name : source.entries) {
      text += fmt::format(
          "extern \"C\" [[gnu::visibility(\"default\")]] void call_{0}(const void* parameters, void* const* memories) "
          "{{ call_kernel({0}, parameters, memories); }}\n",
          name);
    }
    static std::map<std::string, std::string> binaries;  // many tests use the same few kernels
    std::string& binary = binaries[text];
    if (binary.empty()) {
      binary = run_on_text(text, fmt::format("{} {} -I{} -x c++ input -o output", quoted_word(HOST_COMPILER), kOptions,
                                             quoted_word(EMULATOR_FOLDER)));
    }
    return binary;
  }

  std::unique_ptr<gpu::Module> load(const gpu::Source& source, const std::string& binary) override {
    return std::make_unique<Module>(source, binary);
  }

  Model model_;
  Conditions& conditions_;
};

class Backend final : public backend::Backend {
 public:
  Backend(Model model, Conditions& conditions) : model_(std::move(model)), conditions_(conditions) {}

  std::vector<DeviceInfo> devices() override { return {DeviceInfo{.id = "emulator", .name = "emulator"}}; }
  std::unique_ptr<backend::Device> open(backend::Home /*home*/, backend::Host& host) override {
    return std::make_unique<EmulatedDevice>(host_.emplace(host), model_, conditions_);
  }

 private:
  Model model_;
  Conditions& conditions_;
  std::optional<UncachedHost> host_;
};

}  // namespace

std::unique_ptr<backend::Backend> emulated_backend(Model model, Conditions& conditions) {
  return std::make_unique<Backend>(std::move(model), conditions);
}

}  // namespace upsweep::test
