// Vendors' libraries are opened at run time, so that one build serves every release of them.
//
// A table of entry points is a struct that starts with a Library. Each further member is one line, such as
// `PFN_cuInit_v2000 init = library.find("cuInit");`, so making the table binds them all or throws.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace upsweep::gpu {

/// A shared library. It is never closed, as vendors' code leaves threads and exit handlers behind.
class Library {
 public:
  /// Becomes a pointer to any function.
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  /// A name with no slash is left to the loader's own search. Throws `no_device` with the loader's reason.
  explicit Library(const std::string& name);

  /// The first that the process has already loaded whose file name starts with `prefix`.
  static std::optional<Library> loaded(std::string_view prefix);

  /// As it was loaded, which may be through a link.
  [[nodiscard]] std::filesystem::path path() const;

  /// Throws `no_device` if there is no such symbol.
  [[nodiscard]] Symbol find(const char* name) const;
  /// Null if there is none.
  [[nodiscard]] Symbol find_optional(const char* name) const;

 private:
  void* handle_;
};

template <auto Table, auto Entry>
struct Forwarder;

template <auto Table, class Entries, class Result, class... Args, Result (*Entries::*Entry)(Args...)>
struct Forwarder<Table, Entry> {
  static Result call(Args... args) { return (Table().*Entry)(args...); }
};

/// A constant that stands for the member `Entry` of the table that `Table()` returns, with the same signature.
template <auto Table, auto Entry>
inline constexpr auto kForwarded = &Forwarder<Table, Entry>::call;

}  // namespace upsweep::gpu
