#pragma once

#include <string>
#include <vector>

#include "cuda/nvrtc_choice.hpp"

namespace upsweep::cuda {

/// NVRTC, set up for one GPU. It needs no GPU and no driver.
class Compiler {
 public:
  /// For example 90 and 12080. Throws backend::UnusableGpu if the machine has no NVRTC that suits both.
  Compiler(int capability, int driver_version);

  [[nodiscard]] std::string name() const { return choice_.name(); }
  [[nodiscard]] std::string identity() const;

  /// A cubin or, for a GPU newer than NVRTC, PTX.
  [[nodiscard]] std::string compile(const std::string& source) const;

 private:
  NvrtcChoice choice_;
  bool makes_cubin_;
  std::vector<std::string> options_;
};

}  // namespace upsweep::cuda
