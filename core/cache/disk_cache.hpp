#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace upsweep::detail {

/// The bytes that UPSWEEP_CACHE_MIB allows. Throws `invalid_argument` if it is not a number.
std::size_t disk_cache_limit();

/// Compiled kernels on disk, one checksummed file an entry. Any trouble with the disk is a miss, never an error.
class DiskCache {
 public:
  /// Uses a private folder under UPSWEEP_CACHE_DIR, XDG_CACHE_HOME or HOME, and makes it if need be.
  explicit DiskCache(std::size_t limit);

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  /// Removes the entries that have gone longest without use, to stay within the limit.
  void store(std::string_view key, std::string_view binary);

 private:
  std::filesystem::path folder_;  // empty if there is none that can be trusted
  // Listing the folder is slow, so each eviction leaves a margin, which is used up before the next.
  std::size_t margin_;
  std::size_t kept_;
  std::atomic<std::size_t> stored_since_eviction_;
};

}  // namespace upsweep::detail
