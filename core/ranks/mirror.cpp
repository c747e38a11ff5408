#include "ranks/mirror.hpp"

#include <utility>

namespace upsweep::detail {

Mirror::Mirror(const Steps& steps, View view, std::size_t item_bytes)
    : steps_(steps), view_(std::move(view)), item_bytes_(item_bytes) {
  if (view_.count == 0) return;
  if (steps.queue().device().is_host()) {
    host_ = static_cast<std::byte*>(view_.storage->handle()) + view_.offset;
    return;
  }
  steps.as_part_of_call([&] {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    copy_ = std::make_unique_for_overwrite<std::uint64_t[]>(view_.count * item_bytes / sizeof(std::uint64_t) + 1);
  });
  host_ = reinterpret_cast<std::byte*>(copy_.get());
}

void Mirror::download(std::size_t first, std::size_t count) const {
  const std::span part = bytes(first, count);
  steps_.as_part_of_call([&] {
    if (copy_ && count != 0) {
      steps_.queue().read(from(first), part.data(), part.size());
    } else {
      steps_.queue().finish();
    }
  });
}

void Mirror::upload(std::size_t first, std::size_t count) const {
  const std::span part = bytes(first, count);
  if (copy_) steps_.as_part_of_call([&] { steps_.queue().write(from(first), part.data(), part.size()); });
}

}  // namespace upsweep::detail
