#include "cuda/nvrtc_search.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "gpu/places.hpp"
#include "support/text.hpp"

namespace upsweep::cuda {
namespace {

namespace fs = std::filesystem;

// Patterns of folders.
constexpr std::string_view kInToolkit = "{lib,lib64}";
constexpr std::string_view kInPackages = "nvidia/{cu13,cuda_nvrtc}/lib";
constexpr std::string_view kPackagesInPrefix = "{,local/}{lib,lib64}/python3*/{site,dist}-packages";

class Candidates {
 public:
  std::vector<std::string> names;

  void add(const fs::path& root, std::string_view folders) {
    for (const std::string& file : gpu::files_matching(root, fmt::format("{}/libnvrtc.so.1[23]", folders))) {
      std::error_code error;
      const std::string real = fs::canonical(file, error);
      if (!error && std::ranges::find(names, real) == names.end()) names.push_back(real);
    }
  }

  void add_wheels(const fs::path& prefix) { add(prefix, fmt::format("{}/{}", kPackagesInPrefix, kInPackages)); }
};

/// The program that a shell would start, or nothing.
fs::path python_on_path() {
  const std::string path = gpu::place_in("PATH");
  for (const fs::path folder : detail::split(path, ':')) {
    if (folder.is_absolute() && access((folder / "python3").c_str(), X_OK) == 0) return folder / "python3";
  }
  return {};
}

fs::path plugin_folder() {
  Dl_info plugin = {};
  dladdr(reinterpret_cast<const void*>(&nvrtc_candidates), &plugin);
  return fs::path(plugin.dli_fname).parent_path();
}

std::vector<std::string> named_by(const std::string& setting) {
  std::error_code ignored;
  const fs::path place = fs::absolute(setting, ignored);
  if (!fs::is_directory(place, ignored)) return {place};
  Candidates found;
  found.add(place, ".");
  found.add(place, kInToolkit);
  found.add_wheels(place);
  return found.names;
}

}  // namespace

std::vector<std::string> nvrtc_candidates() {
  if (const std::string setting = gpu::place_in(kNvrtcVariable); !setting.empty()) return named_by(setting);

  Candidates found{{"libnvrtc.so.13", "libnvrtc.so.12"}};
  for (const char* root : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) found.add(gpu::place_in(root), kInToolkit);
  found.add("/usr/local/cuda", kInToolkit);
  found.add("/usr/local", fmt::format("cuda*/{}", kInToolkit));
  found.add(gpu::place_in("CONDA_PREFIX"), kInToolkit);

  found.add_wheels(gpu::place_in("VIRTUAL_ENV"));
  // In a virtual environment the program is a link, and the packages lie beside the link.
  const fs::path python = python_on_path();
  std::error_code ignored;
  for (const fs::path& program : {python, fs::canonical(python, ignored)})
    found.add_wheels(program.parent_path().parent_path());
  const std::string user_base = gpu::place_in("PYTHONUSERBASE");
  found.add_wheels(user_base.empty() ? fs::path(gpu::place_in("HOME")) / ".local" : fs::path(user_base));

  const fs::path beside = plugin_folder();
  found.add(beside, kInPackages);
  for (fs::path folder = beside; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder.filename() == "site-packages" || folder.filename() == "dist-packages") found.add(folder, kInPackages);
  }
  return found.names;
}

}  // namespace upsweep::cuda
