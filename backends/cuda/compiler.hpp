#pragma once

#include <string>
#include <vector>

namespace upsweep::cuda {

/// NVRTC, set up for one GPU. It needs no GPU and no driver.
class Compiler {
 public:
  /// `capability` is, for example, 90. Throws `no_device` if NVRTC cannot compile for a GPU that old.
  explicit Compiler(int capability);

  /// Throws `no_device` if a driver of this version, such as 12080, cannot load the cubins.
  static void check_driver(int version);

  [[nodiscard]] std::string identity() const;

  /// A cubin, which any driver of NVRTC's major version loads; or, for a GPU newer than NVRTC, PTX.
  [[nodiscard]] std::string compile(const std::string& source) const;

 private:
  bool makes_cubin_ = false;
  std::vector<std::string> options_;
};

}  // namespace upsweep::cuda
