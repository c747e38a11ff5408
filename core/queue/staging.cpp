#include "queue/staging.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>

#include "devices/device_state.hpp"

namespace upsweep::detail {
namespace {

constexpr std::size_t kMostPieceBytes = 8 << 20;
constexpr std::size_t kLeastPieceBytes = 2 << 20;
/// Pinning the room takes as long as it saves on so many.
constexpr std::size_t kBytesWorthRoom = 64 << 20;
constexpr unsigned kFewestThreads = 4;
/// The driver is this quick only if the memory is already pinned, or the GPU shares it.
constexpr double kDirectBytesInSecond = 18e9;

/// Null if the CPU backend cannot start, which a GPU does not need.
backend::Device* find_host() {
  try {
    return &Device("cpu").state().backend();
  } catch (const Error&) {
    return nullptr;
  }
}

Transfer part(const Transfer& whole, std::size_t first, std::size_t most) {
  return {whole.handle, whole.offset + first, whole.host + first, std::min(most, whole.bytes - first), whole.is_upload};
}

void run_directly(backend::Queue& queue, const Transfer& transfer) {
  if (transfer.is_upload) {
    queue.write(transfer.handle, transfer.offset, transfer.host, transfer.bytes);
  } else {
    queue.read(transfer.handle, transfer.offset, transfer.host, transfer.bytes);
  }
}

/// Runs it, and says whether that was quick.
bool proves_quick(backend::Queue& queue, const Transfer& transfer) {
  queue.finish();
  const auto start = std::chrono::steady_clock::now();
  run_directly(queue, transfer);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return time.count() * kDirectBytesInSecond < static_cast<double>(transfer.bytes);
}

}  // namespace

void Staging::run(backend::Queue& queue, const Transfer& transfer) {
  const bool is_long = transfer.bytes >= 4 * kLeastPieceBytes && device_.info().is_gpu;
  const auto lock = is_long ? std::unique_lock(mutex_, std::try_to_lock) : std::unique_lock<decltype(mutex_)>();
  if (lock && !host_) host_ = find_host();
  backend::Device* const host = lock ? host_.value_or(nullptr) : nullptr;
  if (host == nullptr || host->copying_threads() < kFewestThreads) {
    run_directly(queue, transfer);
    return;
  }
  const Transfer rest = part(transfer, kLeastPieceBytes, SIZE_MAX);
  if (proves_quick(queue, part(transfer, 0, kLeastPieceBytes)) || !has_room(rest.bytes)) {
    run_directly(queue, rest);
    return;
  }
  try {
    run_in_pieces(queue, *host->create_queue({}), rest);
  } catch (...) {
    queue.finish();  // the GPU may still be using the room
    throw;
  }
}

bool Staging::has_room(std::size_t bytes) try {
  slow_bytes_ += bytes;
  if (!room_ && slow_bytes_ >= kBytesWorthRoom) {
    slow_bytes_ = 0;
    room_ = device_.backend().allocate_pinned(2 * kMostPieceBytes);
  }
  return room_ != nullptr;
} catch (const Error&) {
  return false;
}

// The two halves of the room take turns.
void Staging::run_in_pieces(backend::Queue& queue, backend::Queue& copier, const Transfer& transfer) {
  const std::size_t size = std::clamp(std::bit_floor(transfer.bytes / 8), kLeastPieceBytes, kMostPieceBytes);
  const std::size_t count = (transfer.bytes + size - 1) / size;
  std::array<std::unique_ptr<backend::Event>, 2> copied;
  const auto half = [&](std::size_t number) { return static_cast<std::byte*>(room_->handle()) + number % 2 * size; };
  const auto on_host = [&](std::size_t number) {
    if (copied[number % 2]) copied[number % 2]->wait();
    const Transfer piece = part(transfer, number * size, size);
    run_directly(copier, {half(number), 0, piece.host, piece.bytes, piece.is_upload});
  };
  const auto on_device = [&](std::size_t number) {
    const Transfer piece = part(transfer, number * size, size);
    piece.is_upload ? queue.start_write(piece.handle, piece.offset, half(number), piece.bytes)
                    : queue.start_read(piece.handle, piece.offset, half(number), piece.bytes);
    queue.record_fence(copied[number % 2]);
  };
  if (!transfer.is_upload) on_device(0);
  for (std::size_t number = 0; number < count; ++number) {
    if (!transfer.is_upload && number + 1 < count) on_device(number + 1);
    on_host(number);
    if (transfer.is_upload) on_device(number);
  }
  queue.finish();
}

void Staging::trim() {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
    room_.reset();
    slow_bytes_ = 0;
  }
}

}  // namespace upsweep::detail
