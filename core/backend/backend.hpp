// What a backend implements. The runtime validates every call first, and adds the call's name and the device's id to
// the upsweep::Error with which a backend reports a failure.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <upsweep/detail/native.hpp>
#include <upsweep/device.hpp>
#include <upsweep/error.hpp>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::backend {

/// The root of the objects that own something of a vendor's.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

/// An allocation, aligned to at least 16 bytes. The runtime frees it only when no queue has work on it.
class Memory : public Resource {
 public:
  /// By itself, it owns nothing.
  explicit Memory(void* handle) : handle_(handle) {}

  /// The address of the first byte or, where memory has no address, the vendor's name for it.
  [[nodiscard]] void* handle() const { return handle_; }

 private:
  void* handle_;
};

/// Memory of the user's.
struct Borrowed {
  std::unique_ptr<Memory> memory;
  std::size_t offset = 0;        ///< From the start of `memory` to what the user named.
  std::size_t bytes = SIZE_MAX;  ///< From there to the end of the allocation, if that is known.
  bool kernels_may_read = true;
  bool kernels_may_write = true;
  detail::NativeMemory parent = {};  ///< Where `memory` lies, if it has no address and is part of other memory.

  static Borrowed at(void* address, std::size_t bytes = SIZE_MAX) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) % 16;
    return {std::make_unique<Memory>(static_cast<std::byte*>(address) - offset), offset, bytes};
  }
};

/// A program, ready to run on one device. Any number of queues may launch it at once.
class Kernel : public Resource {};

class Event : public Resource {
 public:
  virtual bool has_happened() = 0;
  virtual void wait() = 0;
  /// Both events have happened, and are of one device.
  virtual double seconds_since(Event& earlier) = 0;
};

/// The buffer in one slot of a program.
struct Binding {
  void* handle = nullptr;    ///< Null for an empty buffer.
  std::uint64_t offset = 0;  ///< In bytes, to item 0. For a reversed stream, to the end of item 0.
  std::uint64_t count = 0;
};

/// Where a kernel reports its first fault. All zeros until then.
struct Fault {
  std::uint64_t code = 0;  ///< Launch::fault_code, plus the ir::Cause.
  std::uint64_t index = 0;
  std::uint64_t count = 0;
};

/// The lines of a kernel's input. Item p of line l has the index `l / stride * length * stride + l % stride + p *
/// stride`. A scan or sort stores at that index, and a reduce at l. A top_k stores as if the length were `kept`.
/// For segments, `length` is that of them all, and `count` may be 0.
struct Lines {
  std::uint64_t count = 1;
  std::uint64_t length = 0;
  std::uint64_t stride = 1;  ///< 1, unless the layout is `columns`.
  std::uint64_t kept = 0;    ///< Of each line, by a top_k. It is below the length.
  std::uint64_t bins = 0;    ///< Of a histogram, which has one line,
  std::uint64_t planes = 0;  ///< and a cell for each bin in each of these.

  friend bool operator==(const Lines&, const Lines&) = default;
};

/// Device memory for one launch, from the device's pool.
class Temporaries : public Resource {
 public:
  /// The handle of at least `bytes` of any content, which only work that this launch enqueues may use. Throws
  /// ScratchShortage, so take all before enqueuing anything that must not be repeated.
  virtual void* take(std::size_t bytes) = 0;
};

struct Launch {
  /// How many items to load from each line. An exclusive scan may load one fewer than it stores. A map ignores this.
  /// For a merge it counts only those of `load`, and the line is as long as the output. For segments, this and the next
  /// count those of them all.
  std::uint64_t inputs = 0;
  /// How many items to store for each line. Never 0.
  std::uint64_t outputs = 0;
  Lines lines;  ///< There is one, unless the program's layout has more.
  std::span<const Binding> buffers;
  std::span<const std::uint64_t> arguments;
  Binding fault;  ///< A Fault, if the program can have one.
  std::uint32_t fault_code = 0;
  bool is_captured = false;  ///< It goes into a graph, which may run it any number of times.
  Temporaries* temporaries = nullptr;
  bool is_in_place = false;  ///< Whether a sort's `store` may write over what its `load` reads at that position.

  /// For a program with a count of items. It may leave no outputs, and there is then nothing to do.
  void cut_to(std::uint64_t count, ir::Kind kind) {
    const std::uint64_t dropped = lines.length - count;
    inputs -= std::min(inputs, dropped);
    if (ir::stores_each_item(kind)) outputs -= dropped;
    if (lines.kept != 0) outputs = lines.kept = std::min(lines.kept, count);
    lines.length = count;
  }
};

/// In order. The runtime makes one call at a time on each queue.
class Queue : public Resource {
 public:
  /// `write` and `read` are done with the host's memory when they return, and `read` has waited for all earlier work.
  virtual void write(void* handle, std::size_t offset, const void* source, std::size_t bytes) = 0;
  virtual void read(void* handle, std::size_t offset, void* destination, std::size_t bytes) = 0;
  /// The same for pinned memory, which the runtime keeps until the work has ended. These need not wait.
  virtual void start_write(void* handle, std::size_t offset, const void* source, std::size_t bytes) {
    write(handle, offset, source, bytes);
  }
  virtual void start_read(void* handle, std::size_t offset, void* destination, std::size_t bytes) {
    read(handle, offset, destination, bytes);
  }
  /// Fills the start of the memory with zeros, in order with the rest. `bytes` is a multiple of 4.
  virtual void clear(void* handle, std::size_t bytes) { write(handle, 0, std::vector<std::byte>(bytes).data(), bytes); }
  virtual void launch(const Kernel& kernel, const Launch& launch) = 0;
  virtual void finish() = 0;
  virtual std::unique_ptr<Event> record() = 0;
  /// The same for an event that is never timed, and may be one from an earlier call. The queue is not capturing.
  virtual void record_fence(std::unique_ptr<Event>& fence) { fence = record(); }
  /// The event is of this device.
  virtual void wait(Event& event) = 0;

  /// The vendor's stream or queue.
  [[nodiscard]] virtual void* native() const { return nullptr; }
  /// Lets the user add work of their own to `native`.
  virtual void run_native(const std::function<void(void*)>& enqueue) { enqueue(native()); }

  /// Whether work now goes into a graph. The queue then refuses to wait.
  virtual bool is_capturing() { return false; }
  /// These two are for then. No other capture has the same number.
  virtual std::uint64_t capture_id() { return 0; }
  /// Has the graph keep the token until it, and every copy, has gone and stopped running. Returns false if it cannot.
  virtual bool give_to_graph(std::unique_ptr<Resource> /*token*/) { return false; }

  /// Follows each call that has added work, outside a capture. The user may now destroy a stream that they lent.
  virtual void end_call() {}
  /// Waits for the calls so far, even then.
  virtual void settle() { finish(); }
  /// Whether such a stream may still have work from them.
  virtual bool is_busy_on_loan() { return false; }
};

/// Its functions may be called from several threads at once.
class Device : public Resource {
 public:
  /// `bytes` is not 0.
  virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
  /// Host memory that the device can copy to and from on its own.
  virtual std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) { return allocate(bytes); }
  /// On the user's stream or queue, if there is one. Backend::locate has found it to be of this device.
  virtual std::unique_ptr<Queue> create_queue(std::optional<void*> lent) = 0;
  virtual std::unique_ptr<Kernel> compile(const ir::Program& program) = 0;

  /// Whether one kernel with ir::Program::totals is the better way through these rows. It is not if they are so few and
  /// long that separate reduces would share each among the device's threads.
  [[nodiscard]] virtual bool fuses(const Lines& /*rows*/) const { return false; }

  /// Whether a histogram of floats, as ir::Kind describes it, is a better way than a sort to fill so many cells.
  [[nodiscard]] virtual bool sums_by_trees(std::uint64_t /*cells*/) const { return false; }

  /// How many neighbouring items of a map should touch neighbouring memory at once: a power of two, up to 64.
  [[nodiscard]] virtual std::size_t lanes_in_step() const { return 1; }

  /// Waits for graphs too, and for all else on the device. That spoils any capture under way.
  virtual void await_all() {}

  /// Throws `invalid_argument` for memory that this device cannot use. The handle is not null. `queue` is the vendor's
  /// handle of the one for which it is wrapped.
  virtual Borrowed borrow(void* handle, void* /*queue*/) { return Borrowed::at(handle); }
  /// Whether handles of memory are addresses, so that memory with different handles may overlap.
  [[nodiscard]] virtual bool has_addresses() const { return true; }
  [[nodiscard]] virtual detail::NativeDevice native() const { return {}; }
  /// How many of the host's threads a long `write` or `read` from this one would have.
  [[nodiscard]] virtual unsigned copying_threads() const { return 1; }
};

/// What the runtime offers to one device.
class Host : public Resource {
 public:
  /// The binary that the disk cache holds for `key`, or else what `compile` returns, which is then stored there.
  /// The key must cover everything on which the binary depends. What `compile` throws passes through.
  virtual std::string cached_binary(std::string_view key, const std::function<std::string()>& compile) = 0;
  /// For a key whose cached binary has proved unusable.
  virtual void replace_binary(std::string_view key, std::string_view binary) = 0;
  /// Adds a kernel that is ready to run to the device's statistics.
  virtual void count_kernel(bool was_compiled) = 0;
  /// Memory from the device's pool, for a queue to keep. Destroy it only when no work uses it. Throws ScratchShortage.
  virtual std::unique_ptr<Memory> allocate_scratch(std::size_t bytes) = 0;
  virtual void log(std::string_view message) = 0;
};

/// One of a backend's devices.
struct Home {
  std::size_t index = 0;
  void* context = nullptr;  ///< One of the user's. If it is null, the backend chooses.
};

class Backend : public Resource {
 public:
  /// At least one device, the best first. The runtime fills in the ids. Throws `no_device` with the reason otherwise.
  virtual std::vector<DeviceInfo> devices() = 0;
  virtual std::unique_ptr<Device> open(Home home, Host& host) = 0;
  /// Where a stream or queue of the user's runs. Throws if the backend cannot use it.
  virtual Home locate(void* /*queue*/) { return {}; }
};

/// What a plugin exports under the name `upsweep_plugin`. It is used only by the same version of the library.
struct Plugin {
  const char* version;
  std::unique_ptr<Backend> (*create)();
};

/// The backend that is linked into the library. It does its work before a call returns.
std::unique_ptr<Backend> create_builtin();

}  // namespace upsweep::backend
