#include "gpu/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <upsweep/error.hpp>

namespace upsweep::gpu {

Library::Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Error(Errc::no_device, dlerror());  // NOLINT(concurrency-mt-unsafe)
}

std::optional<Library> Library::loaded(std::string_view prefix) {
  struct Search {
    std::string_view prefix;
    const char* found = nullptr;
  } search{prefix};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        auto& [wanted, found] = *static_cast<Search*>(data);
        const std::string_view path = library->dlpi_name;
        if (!path.substr(path.rfind('/') + 1).starts_with(wanted)) return 0;
        found = library->dlpi_name;
        return 1;
      },
      &search);
  if (search.found == nullptr) return std::nullopt;
  return Library(search.found);
}

std::filesystem::path Library::path() const {
  link_map* entry = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&entry));
  return entry->l_name;
}

Library::Symbol Library::find(const char* name) const {
  const Symbol symbol = find_optional(name);
  if (symbol.address == nullptr) throw Error(Errc::no_device, fmt::format("{} lacks {}", path().string(), name));
  return symbol;
}

Library::Symbol Library::find_optional(const char* name) const { return {dlsym(handle_, name)}; }

}  // namespace upsweep::gpu
