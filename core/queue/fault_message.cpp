#include "queue/fault_message.hpp"

#include <fmt/core.h>

#include <string_view>

#include "calls/primitive.hpp"

namespace upsweep::detail {
namespace {

constexpr std::uint32_t kCauses = static_cast<std::uint32_t>(ir::Cause::none) + 1;

}  // namespace

std::uint32_t fault_code(Primitive primitive) { return kCauses * (static_cast<std::uint32_t>(primitive) + 1); }

ir::Cause cause_of(const backend::Fault& fault) { return static_cast<ir::Cause>(fault.code % kCauses); }

Error error_for(const backend::Fault& fault) {
  const std::string_view call = name_of(static_cast<Primitive>(fault.code / kCauses - 1));
  const ir::Cause cause = cause_of(fault);
  if (cause == ir::Cause::bad_offset) {
    return {Errc::invalid_argument,
            fmt::format("upsweep::{} was given offsets in which item {} is {}; they must start at 0, never decrease, "
                        "and end at the size of the input",
                        call, fault.index, static_cast<std::int64_t>(fault.count))};
  }
  if (cause == ir::Cause::bad_range) {
    return {Errc::invalid_argument,
            fmt::format("upsweep::{} was given ranges of which number {} has the bound {}; each needs 0 <= start <= "
                        "stop <= the size of the input",
                        call, fault.index, static_cast<std::int64_t>(fault.count))};
  }
  if (cause == ir::Cause::bad_bin) {
    return {Errc::out_of_range,
            fmt::format("upsweep::{} was given the index {}, which is out of range for {} bins; that item was left "
                        "out. Clamp the indices, or give the output more bins",
                        call, static_cast<std::int64_t>(fault.index), fault.count)};
  }
  if (cause == ir::Cause::narrow_count) {
    return {Errc::out_of_range,
            fmt::format("upsweep::{} has the count {}, and its output holds at most {}; give it wider integers", call,
                        fault.index, fault.count)};
  }
  if (cause == ir::Cause::bad_count) {
    return {Errc::out_of_range,
            fmt::format("upsweep::{} was given the first {} items of an input that has {}; it took none beyond those",
                        call, static_cast<std::int64_t>(fault.index), fault.count)};
  }
  if (cause == ir::Cause::no_items) {
    return {
        Errc::invalid_argument,
        fmt::format("upsweep::{} was given the first 0 items of an input, and has no result for none; give a reduce "
                    "an init after its operator, or check the count first",
                    call)};
  }
  if (cause == ir::Cause::bad_init) {
    const bool is_negative = fault.count != 0;
    return {Errc::invalid_argument,
            fmt::format("upsweep::{} was given the init {}{}, which does not fit in the {} accumulator; cast the input "
                        "to a type that holds it",
                        call, is_negative ? "-" : "", is_negative ? 0 - fault.index : fault.index,
                        is_negative ? "unsigned" : "signed")};
  }
  if (cause == ir::Cause::narrow_position) {
    return {Errc::out_of_range,
            fmt::format("upsweep::{} has the position {}, and its output holds at most {}; give it wider integers",
                        call, fault.index, fault.count)};
  }
  if (cause == ir::Cause::bad_part) {
    return {Errc::out_of_range,
            fmt::format("upsweep::{} searched a part with the bound {}, which is out of range; lower_bound and "
                        "upper_bound need 0 <= first <= last <= sorted.size()",
                        call, static_cast<std::int64_t>(fault.index))};
  }
  if (cause == ir::Cause::too_many_results) {
    return {Errc::out_of_range,
            fmt::format("upsweep::{} has {} results, too many for an output of size {}; the rest were dropped. An "
                        "output as long as the input always has room",
                        call, fault.index, fault.count)};
  }
  const bool stored = cause == ir::Cause::store;
  return {Errc::out_of_range,
          fmt::format("upsweep::{} {} index {}, which is out of range for a buffer of size {}; no memory was touched "
                      "there. {}",
                      call, stored ? "stored at" : "read at", static_cast<std::int64_t>(fault.index), fault.count,
                      stored ? "Give up::store a mask to skip such items" : "Use at_or to read with a fallback")};
}

}  // namespace upsweep::detail
