// Owners for the C handles, and a fixture whose queue is on the device that UPSWEEP_BACKEND names.
#pragma once

#include <gtest/gtest.h>
#include <upsweep/upsweep.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <upsweep/detail/types.hpp>
#include <vector>

namespace bindings {

using Queue = std::unique_ptr<upsweep_queue, decltype(&upsweep_queue_destroy)>;
using Buffer = std::unique_ptr<upsweep_buffer, decltype(&upsweep_buffer_destroy)>;

template <class T>
inline constexpr upsweep_type kType = UPSWEEP_BOOL + static_cast<int>(upsweep::detail::type_of<T>());
template <>
inline constexpr upsweep_type kType<upsweep::half> = UPSWEEP_HALF;
template <>
inline constexpr upsweep_type kType<upsweep::bfloat16> = UPSWEEP_BFLOAT16;

/// Ends the test if the call failed.
inline void check(upsweep_status status) {
  if (status != UPSWEEP_OK) throw std::runtime_error(upsweep_last_error());
}

inline testing::AssertionResult refused(upsweep_status status, std::string_view words,
                                        upsweep_status expected = UPSWEEP_INVALID_ARGUMENT) {
  if (status == UPSWEEP_OK) return testing::AssertionFailure() << "the call succeeded";
  const std::string message = upsweep_last_error();
  for (const char* cpp : {"::", ".hpp", "Buffer", "Scalar", "at_or", "size()"}) {
    if (message.find(cpp) != std::string::npos) return testing::AssertionFailure() << "this is C++: " << message;
  }
  if (status == expected && message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

inline Queue queue_on(const char* name) {
  upsweep_device* device = nullptr;
  upsweep_queue* queue = nullptr;
  check(upsweep_device_by_name(name, &device));
  check(upsweep_queue_create(device, &queue));
  return {queue, upsweep_queue_destroy};
}

class Fixture : public testing::Test {
 protected:
  upsweep_buffer* own(upsweep_buffer* buffer) { return buffers_.emplace_back(buffer, upsweep_buffer_destroy).get(); }

  template <class T>
  upsweep_buffer* allocate(std::size_t count) {
    upsweep_buffer* buffer = nullptr;
    check(upsweep_allocate(q, kType<T>, count, &buffer));
    return own(buffer);
  }

  /// Uploads the items, and makes them an argument of the calls below.
  template <class T>
  upsweep_buffer* bind(const char* name, const std::vector<T>& items) {
    const std::unique_ptr<T[]> copy(new T[items.size()]);
    std::copy(items.begin(), items.end(), copy.get());
    upsweep_buffer* buffer = nullptr;
    check(upsweep_upload(q, kType<T>, copy.get(), items.size(), &buffer));
    arguments.push_back({name, buffer, 0, nullptr});
    return own(buffer);
  }

  template <upsweep::Element T>
  void bind_value(const char* name, T value) {
    arguments.push_back({name, nullptr, kType<T>, values_.emplace_back(std::make_shared<T>(value)).get()});
  }

  template <class T>
  std::vector<T> download(const upsweep_buffer* buffer) {
    const std::size_t count = upsweep_buffer_size(buffer);
    const std::unique_ptr<T[]> items(new T[count]);
    check(upsweep_read(q, buffer, kType<T>, items.get(), count));
    return std::vector<T>(items.get(), items.get() + count);
  }

  /// Calls a function of the header with what goes between its queue and its arguments.
  template <class Function, class... Parameters>
  upsweep_status call(Function* function, Parameters... parameters) {
    return function(q, parameters..., arguments.data(), arguments.size());
  }

  upsweep_status map(const std::string& text, upsweep_buffer* out) { return call(upsweep_map, text.c_str(), out); }

  template <class T>
  std::vector<T> mapped(const std::string& text, std::size_t count) {
    upsweep_buffer* out = allocate<T>(count);
    check(map(text, out));
    return download<T>(out);
  }

  using Fold = decltype(&upsweep_reduce);

  upsweep_status fold(Fold function, const char* text, upsweep_buffer* out, const char* op = nullptr,
                      const char* init = nullptr) {
    return call(function, text, out, op, init);
  }

  template <class T>
  std::vector<T> folded(Fold function, const char* text, std::size_t count, const char* op = nullptr,
                        const char* init = nullptr) {
    upsweep_buffer* out = allocate<T>(count);
    check(fold(function, text, out, op, init));
    return download<T>(out);
  }

  Queue queue = queue_on(nullptr);
  upsweep_queue* q = queue.get();
  std::vector<upsweep_argument> arguments;

 private:
  std::vector<Buffer> buffers_;
  std::vector<std::shared_ptr<void>> values_;
};

}  // namespace bindings
