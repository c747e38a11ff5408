#include "cache/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <tuple>
#include <upsweep/device.hpp>
#include <upsweep/error.hpp>
#include <utility>
#include <vector>

#include "support/descriptor.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace upsweep::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kUsualMebibytes = 256;
constexpr std::size_t kNameLength = 32;
constexpr std::string_view kDraftSuffix = ".XXXXXX";

/// What a file takes on a usual disk.
std::size_t footprint(std::size_t bytes) {
  constexpr std::size_t kBlock = 4096;
  return std::max((bytes + kBlock - 1) / kBlock, std::size_t{1}) * kBlock;
}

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
  if (getauxval(AT_SECURE) != 0) return {};  // the environment is that of a less privileged user
  if (const auto named = environment("UPSWEEP_CACHE_DIR"); !named.empty()) return named;
  if (const auto caches = environment("XDG_CACHE_HOME"); caches.starts_with('/')) return fs::path(caches) / "upsweep";
  std::error_code ignored;
  const fs::path home = environment("HOME");
  return fs::is_directory(home, ignored) ? home / ".cache" / "upsweep" : fs::path();
}

/// Empty on any failure. The file itself must be private, as whoever can write to the root can replace the folder.
/// Its time of change becomes the time of this use.
std::string read_private(const fs::path& path, std::size_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status = {};
  if (!file.is_open() || fstat(file.number(), &status) != 0) return {};
  if (!S_ISREG(status.st_mode) || !is_private(status) || std::cmp_greater(status.st_size, most_bytes)) return {};
  futimens(file.number(), nullptr);
  return file.read().value_or("");
}

/// Whether it names an entry, or a draft that a killed process may have left. The folder may hold other files too.
bool is_ours(std::string_view name) {
  const bool is_draft = name.size() == kNameLength + kDraftSuffix.size() && name[kNameLength] == '.';
  if (name.size() != kNameLength && !is_draft) return false;
  return name.substr(0, kNameLength).find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// Keeps the most recently used entries that fit in `room`. A process that is reading another still gets it whole.
void evict(const fs::path& folder, std::size_t room) {
  const auto close_it = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close_it)> listing(opendir(folder.c_str()));
  if (!listing) return;
  std::vector<std::tuple<std::time_t, long, std::size_t, std::string>> files;
  while (const dirent* file = readdir(listing.get())) {  // NOLINT(concurrency-mt-unsafe): the listing is not shared
    const char* const name = static_cast<const char*>(file->d_name);
    struct stat status = {};
    if (!is_ours(name) || fstatat(dirfd(listing.get()), name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, static_cast<std::size_t>(status.st_size), name);
  }
  std::ranges::sort(files, std::greater());
  std::size_t total = 0;
  for (const auto& [seconds, nanoseconds, bytes, name] : files) {
    total += footprint(bytes);
    if (total > room) unlinkat(dirfd(listing.get()), name.c_str(), 0);
  }
}

}  // namespace

std::size_t disk_cache_limit() { return memory_limit("UPSWEEP_CACHE_MIB", kUsualMebibytes << 20, "no cache"); }

// Nothing is known of the folder yet, so the first store evicts.
DiskCache::DiskCache(std::size_t limit) : margin_(limit / 8), kept_(limit - margin_), stored_since_eviction_(margin_) {
  if (limit == 0) return;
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
  const std::string entry = read_private(folder_ / name, kept_);
  std::string binary = entry.substr(entry.find('\n') + 1);
  if (!entry.starts_with(header(name, binary))) return std::nullopt;
  return binary;
}

void DiskCache::store(std::string_view key, std::string_view binary) {
  if (folder_.empty()) return;
  const std::string name = entry_name(key);
  const std::string entry = header(name, binary).append(binary);
  if (footprint(entry.size()) > kept_) return;
  const fs::path path = folder_ / name;
  std::string draft = path.string().append(kDraftSuffix);
  const int created = mkostemp(draft.data(), O_CLOEXEC);
  if (created < 0) return;
  const bool is_written = Descriptor(created).write(entry);
  // Renaming is atomic, so that a process racing with this one sees a whole entry or none.
  if (!is_written || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());

  stored_since_eviction_ += footprint(entry.size());
  if (stored_since_eviction_ <= margin_) return;
  stored_since_eviction_ = 0;
  evict(folder_, kept_);
}

}  // namespace upsweep::detail
