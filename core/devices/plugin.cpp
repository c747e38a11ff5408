#include "devices/plugin.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <system_error>

namespace upsweep::detail {
namespace {

namespace fs = std::filesystem;

/// Found as the library loads, since its path may be relative to a current folder that later changes.
const fs::path* const kLibraryFolder = [] {
  Dl_info library = {};
  dladdr(static_cast<const void*>(&kLibraryFolder), &library);
  std::error_code ignored;
  return new fs::path(fs::weakly_canonical(library.dli_fname, ignored).parent_path());  // outlives static destructors
}();

}  // namespace

std::unique_ptr<backend::Backend> load_plugin(std::string_view name) {
  const std::string path = (*kLibraryFolder / fmt::format("libupsweep_{}.so", name)).string();
  if (std::error_code ignored; !fs::exists(path, ignored)) {
    throw Error(Errc::no_device,
                fmt::format("this backend was not built ({} does not exist); install its SDK and build again", path));
  }
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) {
    throw Error(Errc::no_device,
                fmt::format("a library is missing or unusable ({}); install the vendor's driver and runtime",
                            dlerror()));  // NOLINT(concurrency-mt-unsafe)
  }
  const auto* plugin = static_cast<const backend::Plugin*>(dlsym(library, "upsweep_plugin"));
  if (plugin == nullptr || plugin->version != version()) {
    throw Error(
        Errc::no_device,
        fmt::format("{} is not a plugin of version {}; install the library and its plugins together", path, version()));
  }
  return plugin->create();
}

}  // namespace upsweep::detail
