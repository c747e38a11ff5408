#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "gpu/stream.hpp"

namespace upsweep::gpu {

/// A function's accesses to the item at `index` of its streams. A struct moves in pieces of up to 16 bytes, as a store
/// of each member would send the warp's sectors to the cache once for each.
class LoneItem {
 public:
  /// The value of a load, for use after `fetches`.
  std::string load(const Stream& stream, const ir::Node& load);
  /// Any other bytes of the member's piece become zeros.
  void store(const Stream& stream, const ir::Node& store, std::string_view value);

  [[nodiscard]] const std::string& fetches() const { return fetches_; }
  [[nodiscard]] std::string flushes() const { return puts_ + writes_; }

 private:
  /// Declares a piece in `text`, unless it has been. Returns whether it was new.
  bool declare(const std::string& words, std::size_t bytes, std::string& text);

  std::set<std::string> declared_;
  std::string fetches_;
  std::string puts_;
  std::string writes_;
};

}  // namespace upsweep::gpu
