#pragma once

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <new>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <upsweep/buffer.hpp>
#include <upsweep/device.hpp>
#include <utility>
#include <vector>

namespace upsweep {
namespace detail {

struct EventState;

template <class T, class Range>
consteval bool holds_items_of() {
  using Held = std::ranges::range_value_t<Range>;
  return SameEncoding<Held, T> || std::is_same_v<Held, T>;
}

[[noreturn]] UPSWEEP_EXPORT void refuse_host_memory(const QueueState& queue, std::string_view call, std::size_t bytes);

/// What `make` returns, for which it allocates `bytes` of the host's memory.
template <class Make>
auto on_host(const QueueState& queue, std::string_view call, std::size_t bytes, const Make& make) {
  try {
    return make();
  } catch (const std::bad_alloc&) {
    refuse_host_memory(queue, call, bytes);
  }
}

/// Contiguous room for the items of a range that has none. std::vector<bool> would not do.
template <class T>
auto staging(const QueueState& queue, std::string_view call, std::size_t count) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  return on_host(queue, call, count * sizeof(T), [&] { return std::make_unique<T[]>(count); });
}

}  // namespace detail

/// A point in a queue's work.
class Event {
 public:
  /// Marks nothing. Waiting for it returns at once.
  Event() = default;
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}

  /// Blocks the calling thread until the event has happened. It throws no delayed error.
  UPSWEEP_EXPORT void wait() const;

  [[nodiscard]] const std::shared_ptr<detail::EventState>& state() const { return state_; }

 private:
  std::shared_ptr<detail::EventState> state_;
};

/// The device time from one event to another of the same device. Blocks until both have happened.
UPSWEEP_EXPORT std::chrono::duration<double> elapsed(const Event& from, const Event& to);

/// A shared handle to a line of work on one device. Work runs in order, and on a GPU it runs after the call returns.
/// Several threads may use one queue. It keeps buffers alive until their work ends.
class UPSWEEP_EXPORT Queue {
 public:
  /// A queue on the device that UPSWEEP_BACKEND names, else on the best one.
  Queue() : Queue(Device()) {}
  explicit Queue(const Device& device);
  explicit Queue(std::shared_ptr<detail::QueueState> state) : state_(std::move(state)) {}

  // There is no move, so no Queue is ever empty.
  Queue(const Queue&) = default;
  Queue& operator=(const Queue&) = default;
  ~Queue() = default;

  [[nodiscard]] Device device() const;

  /// Room for `count` items, with unspecified contents.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return Buffer<T>(allocate_items(count, sizeof(T)));
  }

  /// A buffer of the cpu device, in memory that `copy` moves to and from this queue's device without waiting.
  template <class T>
  [[nodiscard]] Buffer<T> allocate_pinned(std::size_t count) const {
    return Buffer<T>(allocate_pinned_items(count, sizeof(T)));
  }

  /// A new buffer with the items of a sized range.
  template <std::ranges::sized_range Range>
  [[nodiscard]] auto upload(Range&& range) const {
    return upload<std::ranges::range_value_t<Range>, Range&>(range);
  }

  /// The same, with the items' type spelt out.
  template <class T, std::ranges::sized_range Range>
  [[nodiscard]] Buffer<T> upload(Range&& range) const {
    Buffer<T> buffer = allocate<T>(static_cast<std::size_t>(std::ranges::size(range)));
    write(buffer, range);
    return buffer;
  }

  template <class T>
  [[nodiscard]] Buffer<T> upload(std::initializer_list<T> items) const {
    return upload(std::span(items));
  }

  /// A buffer with the items of a contiguous range. On the CPU it is that memory, and elsewhere a copy. So keep the
  /// range alive and leave it alone while calls use the buffer, and `read` the buffer into it for their results. A
  /// range of const items gives a buffer that can only be read.
  template <std::ranges::sized_range Range>
  [[nodiscard]] auto borrow(Range&& range) const {
    static_assert(std::ranges::contiguous_range<Range>,
                  "borrow takes items that lie side by side, as those of std::vector<bool> do not: use upload");
    static_assert(std::ranges::borrowed_range<Range>,
                  "a temporary would be gone before the buffer is used: name the range, or use upload");
    using T = std::ranges::range_value_t<Range>;
    constexpr bool kIsConst = std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Range>>>;
    const auto count = static_cast<std::size_t>(std::ranges::size(range));
    return Buffer<T>(borrow_items(std::ranges::data(range), count, sizeof(T), alignof(T), kIsConst));
  }

  /// Waits, and returns the buffer's items.
  template <class T>
  [[nodiscard]] std::vector<T> download(const Buffer<T>& buffer) const {
    auto items = detail::on_host(*state_, "Queue::download", buffer.size() * sizeof(T),
                                 [&] { return std::vector<T>(buffer.size()); });
    read(buffer, items);
    return items;
  }

  /// Copies a range of the same size into the buffer. The range may be changed as soon as this returns.
  template <class T, std::ranges::sized_range Range>
  void write(const Buffer<T>& buffer, Range&& range) const {
    static_assert(detail::holds_items_of<T, Range>(), "the range and the buffer must hold the same type");
    const auto count = static_cast<std::size_t>(std::ranges::size(range));
    if constexpr (std::ranges::contiguous_range<Range>) {
      write_items(buffer.view(), std::ranges::data(range), count, sizeof(T));
    } else {
      const auto items = detail::staging<T>(*state_, "Queue::write", count);
      std::size_t next = 0;
      for (auto&& item : range) items[next++] = item;
      write_items(buffer.view(), items.get(), count, sizeof(T));
    }
  }

  /// Waits, and copies the buffer into a range of the same size.
  template <class T, std::ranges::sized_range Range>
  void read(const Buffer<T>& buffer, Range&& range) const {
    static_assert(detail::holds_items_of<T, Range>(), "the range and the buffer must hold the same type");
    const auto count = static_cast<std::size_t>(std::ranges::size(range));
    if constexpr (std::ranges::contiguous_range<Range>) {
      read_items(buffer.view(), std::ranges::data(range), count, detail::kFormat<T>);
    } else {
      const auto items = detail::staging<T>(*state_, "Queue::read", count);
      read_items(buffer.view(), items.get(), count, detail::kFormat<T>);
      std::size_t next = 0;
      for (auto&& item : range) item = items[next++];
    }
  }

  /// Waits for all the work so far, and throws any error that it met.
  void finish() const;

  /// Marks the end of the work so far.
  [[nodiscard]] Event record() const;

  /// Holds back later work until the event, which may be of any queue, has happened. The next wait then throws any
  /// error of the work before the event.
  void wait(const Event& event) const;

  [[nodiscard]] const std::shared_ptr<detail::QueueState>& state() const { return state_; }

 private:
  [[nodiscard]] detail::View allocate_items(std::size_t count, std::size_t item_bytes) const;
  [[nodiscard]] detail::View allocate_pinned_items(std::size_t count, std::size_t item_bytes) const;
  [[nodiscard]] detail::View borrow_items(const void* items, std::size_t count, std::size_t item_bytes,
                                          std::size_t item_alignment, bool is_const) const;
  void write_items(const detail::View& view, const void* items, std::size_t count, std::size_t item_bytes) const;
  void read_items(const detail::View& view, void* items, std::size_t count, detail::Format format) const;

  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace upsweep
