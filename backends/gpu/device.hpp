// The part of a backend's Device that all GPUs share: from a program to loaded kernels.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "gpu/courier.hpp"
#include "gpu/source.hpp"
#include "gpu/target.hpp"

namespace upsweep::gpu {

/// A vendor's loaded binary. Its kernels are numbered as in Source::entries.
class Module : public backend::Resource {
 public:
  /// The most threads in a block with which every kernel can be launched. It may be below the device's limit.
  [[nodiscard]] virtual std::size_t most_threads() const = 0;
  /// How many blocks of the first kernel, with all its shared memory, fit on a multiprocessor at once, if the vendor
  /// can tell.
  [[nodiscard]] virtual std::optional<std::size_t> resident_blocks() const { return std::nullopt; }
};

/// A program, compiled for one schedule.
struct Kernel {
  Schedule schedule;
  Block block;
  std::unique_ptr<Module> module;
  std::size_t resident_blocks = 1;  ///< On the whole device.
};

class Device : public backend::Device {
 public:
  std::unique_ptr<backend::Kernel> compile(const ir::Program& program) final;
  [[nodiscard]] bool fuses(const backend::Lines& rows) const final;
  [[nodiscard]] std::size_t lanes_in_step() const final { return 32; }

  /// Takes what `compile` gave. Lines that need a schedule that no earlier ones did are compiled for here.
  const Kernel& kernel_for(const backend::Kernel& compiled, const backend::Lines& lines);

  [[nodiscard]] backend::Host& host() const { return host_; }
  [[nodiscard]] const Tuning& tuning() const { return target_.tuning; }
  /// Null where a copy may be as quick.
  [[nodiscard]] Courier* courier() { return target_.tuning.courier != 0 ? &courier_ : nullptr; }

 protected:
  /// Applies UPSWEEP_TUNING to the target.
  Device(backend::Host& host, Target target);

  /// Names everything but the source on which a binary depends: compiler, version, options and architecture.
  [[nodiscard]] virtual std::string compiler_identity() const = 0;
  /// Throws `compile_failed` with the compiler's messages.
  virtual std::string build(const Source& source) = 0;
  virtual std::unique_ptr<Module> load(const Source& source, const std::string& binary) = 0;

 private:
  backend::Host& host_;
  Target target_;
  Courier courier_{*this};
};

/// The error for a compiler that refuses a kernel.
Error compile_error(std::string_view compiler, std::string_view messages);

/// The error for a vendor's call that fails while doing `action`.
Error vendor_error(std::string_view action, std::string_view status, bool is_out_of_memory);

}  // namespace upsweep::gpu
