#include "runtime/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <system_error>
#include <upsweep/device.hpp>

#include "runtime/log.hpp"
#include "runtime/text.hpp"

namespace upsweep::detail {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string entry_name(std::string_view key) { return digest(fmt::format("{}\n{}", version(), key)); }

/// An entry is this header and then the binary. It repeats the file's name, so a misplaced entry is a miss too.
std::string header(std::string_view name, std::string_view binary) {
  return fmt::format("{} {}\n", name, digest(binary));
}

fs::path chosen_root() {
  if (const auto named = environment("UPSWEEP_CACHE_DIR"); !named.empty()) return named;
  if (const auto caches = environment("XDG_CACHE_HOME"); !caches.empty()) return fs::path(caches) / "upsweep";
  if (const auto home = environment("HOME"); !home.empty()) return fs::path(home) / ".cache" / "upsweep";
  return {};
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Empty on any failure. The file itself must be private, as whoever can write to the root can replace the folder.
std::string read_private(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return {};
  struct stat status = {};
  std::string contents;
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && is_private(status)) {
    contents.resize(static_cast<std::size_t>(status.st_size));
    if (read(descriptor, contents.data(), contents.size()) != status.st_size) contents.clear();
  }
  close(descriptor);
  return contents;
}

}  // namespace

DiskCache::DiskCache() {
  const fs::path root = chosen_root();
  if (root.empty()) return;
  std::error_code ignored;
  fs::create_directories(root, ignored);
  const fs::path folder = fs::absolute(root / "kernels", ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status = {};
  if (stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && is_private(status)) {
    folder_ = folder;
  } else {
    log("not caching kernels: {} cannot be made, or others can write to it", folder.string());
  }
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string name = entry_name(key);
  const std::string entry = read_private(folder_ / name);
  std::string binary = entry.substr(entry.find('\n') + 1);
  if (!entry.starts_with(header(name, binary))) return std::nullopt;
  return binary;
}

void DiskCache::store(std::string_view key, std::string_view binary) const {
  if (folder_.empty()) return;
  const std::string name = entry_name(key);
  std::string draft = (folder_ / (name + ".XXXXXX")).string();
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return;
  const std::string entry = header(name, binary).append(binary);
  const bool written = write(descriptor, entry.data(), entry.size()) == static_cast<ssize_t>(entry.size());
  // Renaming is atomic, so that a process racing with this one sees a whole entry or none.
  if (close(descriptor) != 0 || !written || rename(draft.c_str(), (folder_ / name).c_str()) != 0) unlink(draft.c_str());
}

}  // namespace upsweep::detail
