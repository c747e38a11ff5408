#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace upsweep::detail {

/// Compiled kernels on disk, one checksummed file an entry. Any trouble with the disk is a miss, never an error.
class DiskCache {
 public:
  /// Uses a private folder under UPSWEEP_CACHE_DIR, XDG_CACHE_HOME or HOME, and makes it if need be.
  DiskCache();

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view binary) const;

 private:
  std::filesystem::path folder_;  // empty if there is none that can be trusted
};

}  // namespace upsweep::detail
