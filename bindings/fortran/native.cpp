// What the Fortran module calls besides upsweep.h. Work on arrays is done here once, and not for each type and rank.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <upsweep/error.hpp>
#include <utility>
#include <vector>

#include "c/boundary.hpp"
#include "c/request.hpp"
#include "fortran/host_array.hpp"

namespace upsweep::fortran {

// NOLINTBEGIN(misc-use-internal-linkage): an exported function takes it
/// `c_arrays` in the module has the same layout.
struct HostArrays {
  /// Expressions know them by these names, except that `y` is the request's `second` if it has one.
  HostArray x, y, z, init;
  HostArray out, second_out, count;
};
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr unsigned kFirstIndex = 1;

/// An array as a buffer. The CPU works on its packed items, and any other device on a copy of those.
class Loan {
 public:
  Loan(const Queue& queue, const HostArray& array, bool is_input)
      : queue_(queue),
        is_wrapped_(detail::vendor_of(queue.device()) == detail::Vendor::cpu),
        packed_(array, is_input),
        buffer_{is_wrapped_ ? wrap(queue, detail::Vendor::cpu, packed_.type(), packed_.items(), packed_.size(), false)
                            : allocate(queue, packed_.type(), packed_.size())} {
    if (is_input && !is_wrapped_) write(queue, buffer_, packed_.items());
  }

  [[nodiscard]] upsweep_buffer* buffer() { return &buffer_; }

  /// Brings back the first `count` items, or as many as there are, once the queue has finished.
  void give_back(std::size_t count) {
    count = std::min(count, packed_.size());
    if (!is_wrapped_) read(queue_, buffer_.slice(0, count), packed_.items());
    packed_.unpack(count);
  }

  /// Of an input of integers.
  [[nodiscard]] std::int64_t operator[](std::size_t index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, packed_.items() + index * packed_.type().bytes(), packed_.type().bytes());
    return static_cast<std::int64_t>(detail::compute_cast(packed_.type().unpack(bits), detail::Type::i64));
  }

 private:
  const Queue& queue_;
  bool is_wrapped_;
  Packed packed_;
  upsweep_buffer buffer_;
};

// A kernel sees indices and offsets that count from 0, and does not say where a bad index lies. So after an error these
// two look for the cause in the caller's own numbers.

void check_indices(Loan& indices, std::size_t bins) {
  for (std::size_t at = 0; at < indices.buffer()->view.count; ++at) {
    if (indices[at] >= 1 && std::cmp_less_equal(indices[at], bins)) continue;
    throw Error(Errc::out_of_range,
                fmt::format("item {} of indices is {}, which is out of range for {} bins; they count from 1, and the "
                            "output's size is their number",
                            at + 1, indices[at], bins));
  }
}

void check_offsets(Loan& offsets, std::size_t items) {
  const std::size_t count = offsets.buffer()->view.count;
  const auto end = static_cast<std::int64_t>(items + 1);
  for (std::size_t at = 0; at < count; ++at) {
    const std::int64_t offset = offsets[at];
    if ((at == 0 ? offset == 1 : offset >= offsets[at - 1]) && (at + 1 == count ? offset == end : offset <= end))
      continue;
    c::refuse(
        fmt::format("item {} of offsets is {}; they must start at 1, never decrease, and end at size(x) + 1, "
                    "which is {}",
                    at + 1, offset, end));
  }
}

/// A request whose inputs and outputs are arrays.
class ArrayCall {
 public:
  ArrayCall(const c::Request& request, const HostArrays& arrays)
      : request_(request),
        arrays_(arrays),
        queue_(c::required(request.queue, "the queue")),
        arguments_(request.arguments, request.arguments + request.argument_count) {
    bind(x_, arrays.x, "x");
    bind(y_, arrays.y, request.second != nullptr ? request.second : "y");
    bind(z_, arrays.z, "z");
    if (arrays.init.is_present()) {
      request_.init = "init";
      arguments_.push_back({request_.init, nullptr, arrays.init.type, arrays.init.first});
    }
    request_.arguments = arguments_.data();
    request_.argument_count = arguments_.size();
    request_.out = lend_output(out_, arrays.out);
    request_.second_out = lend_output(second_out_, arrays.second_out);
    if (!arrays.count.is_present()) return;
    check_integer(arrays.count, "count");
    request_.count = &count_.emplace(upsweep_buffer{allocate(queue_, c::item_type(UPSWEEP_UINT64), 1)});
  }

  void run(std::string_view function) {
    try {
      c::submit(function, request_, kFirstIndex);
      queue_.finish();
    } catch (const Error& error) {
      explain(function, error.code());
      throw;
    }
    const std::size_t count = count_ ? give_back_count(*count_) : SIZE_MAX;
    if (out_) out_->give_back(count);
    if (second_out_) second_out_->give_back(count);
  }

 private:
  void bind(std::optional<Loan>& loan, const HostArray& array, const char* name) {
    if (array.is_present()) arguments_.push_back({name, loan.emplace(queue_, array, true).buffer(), 0, nullptr});
  }

  /// The module takes a scalar of any type where it wants one of two kinds, and gives the others a negative type.
  static void check_integer(const HostArray& scalar, std::string_view role) {
    if (scalar.type < 0) c::refuse(fmt::format("{} is not an integer of 32 or 64 bits; declare it as one", role));
  }

  upsweep_buffer* lend_output(std::optional<Loan>& loan, const HostArray& array) {
    check_integer(array, "position");
    return array.is_present() ? loan.emplace(queue_, array, false).buffer() : nullptr;
  }

  void explain(std::string_view function, Errc code) {
    std::optional<Loan>& last_input = y_ ? y_ : x_;
    if (!last_input) return;
    if (code == Errc::out_of_range && (function == "upsweep_histogram" || function.ends_with("_by_index")))
      check_indices(*last_input, arrays_.out.size());
    if (code == Errc::invalid_argument && function.ends_with("_by_offsets"))
      check_offsets(*last_input, arrays_.x.size());
  }

  [[nodiscard]] std::size_t give_back_count(const dynamic::Array& buffer) const {
    std::uint64_t count = 0;
    read(queue_, buffer, &count);
    const dynamic::ItemType& type = c::item_type(arrays_.count.type);
    if (count > ir::highest(type.stored.type)) {
      throw Error(Errc::out_of_range,
                  fmt::format("there are {} results, which count cannot hold; make it int64", count));
    }
    std::memcpy(arrays_.count.first, &count, type.bytes());
    return count;
  }

  c::Request request_;
  const HostArrays& arrays_;
  const Queue& queue_;
  std::vector<upsweep_argument> arguments_;
  std::optional<Loan> x_, y_, z_, out_, second_out_;
  std::optional<upsweep_buffer> count_;
};

/// Calls `copy(packed)`, which returns the status of a function of upsweep.h.
template <class Copy>
upsweep_status with_packed(std::string_view function, const HostArray& array, bool is_input, const Copy& copy) {
  upsweep_status status = UPSWEEP_OK;
  const upsweep_status packing = c::guarded(function, [&] {
    Packed packed(array, is_input);
    status = copy(packed);
    if (status == UPSWEEP_OK && !is_input) packed.unpack(packed.size());
  });
  return packing != UPSWEEP_OK ? packing : status;
}

}  // namespace

extern "C" {

/// With null `arrays`, it is the C function of that name. Otherwise it waits, and indices count from 1.
UPSWEEP_EXPORT upsweep_status upsweep_fortran_call(const char* function, const c::Request* request,
                                                   const HostArrays* arrays) {
  return c::guarded(function, [&] {
    if (const auto length = static_cast<std::ptrdiff_t>(request->row_length ? *request->row_length : 0); length < 0)
      c::refuse(fmt::format("row_length is {}; give the number of items in a row", length));
    if (arrays == nullptr) {
      c::submit(function, *request);
    } else {
      ArrayCall(*request, *arrays).run(function);
    }
  });
}

UPSWEEP_EXPORT upsweep_status upsweep_fortran_upload(upsweep_queue* queue, const HostArray* items,
                                                     upsweep_buffer** buffer) {
  return with_packed("upsweep_upload", *items, true, [&](Packed& packed) {
    return upsweep_upload(queue, items->type, packed.items(), packed.size(), buffer);
  });
}

UPSWEEP_EXPORT upsweep_status upsweep_fortran_write(upsweep_queue* queue, upsweep_buffer* buffer,
                                                    const HostArray* items) {
  return with_packed("upsweep_write", *items, true, [&](Packed& packed) {
    return upsweep_write(queue, buffer, items->type, packed.items(), packed.size());
  });
}

UPSWEEP_EXPORT upsweep_status upsweep_fortran_read(upsweep_queue* queue, const upsweep_buffer* buffer,
                                                   const HostArray* items) {
  return with_packed("upsweep_read", *items, false, [&](Packed& packed) {
    return upsweep_read(queue, buffer, items->type, packed.items(), packed.size());
  });
}

}  // extern "C"

}  // namespace upsweep::fortran
