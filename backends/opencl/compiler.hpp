#pragma once

#include <string>

#include "gpu/source.hpp"
#include "opencl/api.hpp"

namespace upsweep::opencl {

/// The driver's compiler, set up for one device. The context must outlive it.
class Compiler {
 public:
  Compiler(Hardware hardware, cl_context context);

  [[nodiscard]] const std::string& identity() const { return identity_; }

  /// Throws `compile_failed` with the compiler's messages.
  [[nodiscard]] OwnedProgram compile(const gpu::Source& source) const;

  /// Empty if the driver has none worth keeping.
  [[nodiscard]] std::string binary_of(cl_program program) const;

  /// From what `binary_of` gave for this source, perhaps in another process.
  [[nodiscard]] OwnedProgram load(const gpu::Source& source, const std::string& binary) const;

 private:
  [[nodiscard]] cl_int build(cl_program program, const gpu::Source& source) const;

  Hardware hardware_;
  cl_context context_;
  bool bounds_registers_;
  std::string options_;
  std::string identity_;
};

}  // namespace upsweep::opencl
