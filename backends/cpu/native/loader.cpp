#include "cpu/native/loader.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <filesystem>
#include <string>
#include <utility>

#include "cpu/native/failure.hpp"
#include "support/descriptor.hpp"
#include "support/fork_delay.hpp"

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

void unload(void* library) {
  const detail::ForkDelay delay;
  dlclose(library);
}

}  // namespace

LoadedCode load_native_code(std::string_view binary) {
  const detail::Descriptor file(memfd_create("upsweep-kernel", MFD_CLOEXEC));
  if (!file.is_open() || !file.write(binary)) fail_to("make a file in memory");
  const detail::ForkDelay delay;
  void* const library = dlopen(fresh_name(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own
    throw Error(Errc::compile_failed, fmt::format("cannot load the compiled kernel: {}", dlerror()));
  }
  std::shared_ptr<void> owner(library, unload);
  bool has_any = false;
  const auto find = [&]<class F>(F& function, const char* name) {
    function = reinterpret_cast<F>(dlsym(library, name));
    has_any |= function != nullptr;
  };
  NativeCode code;
  find(code.load, "upsweep_load");
  find(code.store, "upsweep_store");
  find(code.combine, "upsweep_combine");
  find(code.order, "upsweep_order");
  find(code.load_second, "upsweep_load_second");
  find(code.offset, "upsweep_offset");
  find(code.flat_load, "upsweep_flat_load");
  find(code.totals, "upsweep_totals");
  find(code.prefixes, "upsweep_prefixes");
  find(code.group_totals, "upsweep_group_totals");
  find(code.group_scan, "upsweep_group_scan");
  find(code.strip_totals, "upsweep_strip_totals");
  find(code.strip_scan, "upsweep_strip_scan");
  find(code.segment_totals, "upsweep_segment_totals");
  if (!has_any) throw Error(Errc::compile_failed, "the compiled kernel exports no function");
  return {std::move(owner), code};
}

}  // namespace upsweep::cpu
