#include "gpu/places.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "support/text.hpp"

namespace upsweep::gpu {

std::string place_in(const char* variable) {
  const char* const value = secure_getenv(variable);
  return std::string(detail::trimmed(value == nullptr ? "" : value));
}

std::vector<std::string> files_matching(const std::filesystem::path& root, std::string_view pattern) {
  if (!root.is_absolute()) return {};
  std::string literal;
  for (const char letter : root.native()) {
    if (std::strchr("\\*?[]{},", letter) != nullptr) literal += '\\';
    literal += letter;
  }
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, &globfree);
  if (glob(fmt::format("{}/{}", literal, pattern).c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr, &matches) != 0) return {};
  std::vector<std::string> files(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  std::ranges::sort(files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
  return files;
}

}  // namespace upsweep::gpu
