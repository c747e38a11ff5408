#pragma once

#include <string>
#include <utility>
#include <vector>

namespace upsweep::hip {

/// hipRTC, set up for one GPU. It needs no GPU and no driver.
class Compiler {
 public:
  explicit Compiler(std::vector<std::string> options) : options_(std::move(options)) {}

  [[nodiscard]] std::string identity() const;

  /// A code object for AMD, or PTX for NVIDIA.
  [[nodiscard]] std::string compile(const std::string& source) const;

 private:
  std::vector<std::string> options_;
};

}  // namespace upsweep::hip
