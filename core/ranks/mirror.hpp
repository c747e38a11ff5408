#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "calls/steps.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {

/// Device memory as the host sees it, so that it can be sent and received. On the host's own device it is no copy.
class Mirror {
 public:
  /// The steps must outlive it.
  Mirror(const Steps& steps, View view, std::size_t item_bytes);
  Mirror(const Steps& steps, const Stash& stash) : Mirror(steps, stash.view(), stash.item_bytes()) {}

  [[nodiscard]] std::span<std::byte> bytes(std::size_t first, std::size_t count) const {
    return {host_ + first * item_bytes_, count * item_bytes_};
  }
  /// The whole words that the items fill.
  [[nodiscard]] std::span<std::uint64_t> words() const {
    return {reinterpret_cast<std::uint64_t*>(host_), view_.count * item_bytes_ / sizeof(std::uint64_t)};
  }

  /// This waits for the queue, and throws any delayed error.
  void download(std::size_t first, std::size_t count) const;
  void upload(std::size_t first, std::size_t count) const;
  void download() const { download(0, view_.count); }
  void upload() const { upload(0, view_.count); }

 private:
  [[nodiscard]] View from(std::size_t first) const { return {view_.storage, view_.offset + first * item_bytes_, 0}; }

  const Steps& steps_;
  View view_;
  std::size_t item_bytes_;
  std::unique_ptr<std::uint64_t[]> copy_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch every page
  std::byte* host_ = nullptr;
};

}  // namespace upsweep::detail
