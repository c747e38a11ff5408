#include "cpu/native/loader.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <filesystem>
#include <mutex>
#include <string>
#include <utility>

#include "cpu/native/failure.hpp"
#include "support/descriptor.hpp"
#include "support/fork_safe_mutex.hpp"

namespace upsweep::cpu {
namespace {

/// `dlopen` takes a name that it has seen before for the same library, and descriptors are reused. So each name spells
/// out a new number, in slashes and dots that lead nowhere. It avoids "self", which a debugger would read as its own.
std::string fresh_name(const detail::Descriptor& file) {
  static std::atomic<std::uint64_t> last = 0;
  std::error_code error;
  std::string name = std::filesystem::canonical("/proc/self", error).string() + "/fd/";
  if (error) fail_to("find /proc/self", error.value());
  for (std::uint64_t digits = ++last; digits != 0; digits /= 2) name += digits % 2 == 1 ? "./" : "/";
  return name + fmt::format("{}", file.number());
}

class Library {
 public:
  explicit Library(const std::string& path) {
    const std::scoped_lock lock(loading_);
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own
    throw Error(Errc::compile_failed, fmt::format("cannot load the compiled kernel: {}", dlerror()));
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    const std::scoped_lock lock(loading_);
    dlclose(handle_);
  }

  [[nodiscard]] void* find(const char* name) const { return dlsym(handle_, name); }

 private:
  detail::ForkSafeMutex loading_;  // a child of a fork that came meanwhile could load nothing
  void* handle_;
};

}  // namespace

LoadedCode load_native_code(std::string_view binary) {
  const detail::Descriptor file(memfd_create("upsweep-kernel", MFD_CLOEXEC));
  if (!file.is_open() || !file.write(binary)) fail_to("make a file in memory");
  auto owner = std::make_shared<Library>(fresh_name(file));
  const auto find = [&]<class F>(F& function, const char* name) { function = reinterpret_cast<F>(owner->find(name)); };
  NativeCode code;
  find(code.load, "upsweep_load");
  find(code.store, "upsweep_store");
  find(code.combine, "upsweep_combine");
  find(code.totals, "upsweep_totals");
  find(code.prefixes, "upsweep_prefixes");
  if (code.load == nullptr && code.store == nullptr && code.combine == nullptr)
    throw Error(Errc::compile_failed, "the compiled kernel exports no function");
  return {std::move(owner), code};
}

}  // namespace upsweep::cpu
