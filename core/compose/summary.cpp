#include "compose/summary.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "compose/accumulators.hpp"

namespace upsweep::detail {
namespace {

constexpr auto kOne = constant<std::size_t{1}>;

Index highest_bit(Index x) { return Index(constant<63> - countl_zero(x)); }

/// 64 for 0.
Index lowest_bit(Index x) { return Index(popcount(~x & (x - kOne))); }

Index entry_of(Index start, Index height) { return constant<2U> * height + (start >> height & kOne); }

void repeat_while(const std::function<Value<bool>()>& test, const std::function<void()>& step) {
  record_loop();
  record_body([&] {
    record_test(test().ref());
    step();
  });
}

class Merge {
 public:
  Merge(Trace& trace, const Call& call, const TableFormat& format, const Summary& left)
      : trace_(trace), call_(call), format_(format), left_(left) {}

  /// Adds the block that starts where the table's stretch ends. It takes in each elder sibling that is there.
  void push(Index start, Index first_height, const Refs& total) {
    AccumulatorVariable sum(trace_, total);
    const Index end = start + (kOne << first_height);
    Variable<std::size_t> height(first_height);
    const auto entry = [&] { return entry_of(end - kOne, height.value()); };
    repeat_while([&] { return (entry() & kOne) == kOne && (end - left_.begin) >> height.value() > kOne; },
                 [&] {
                   const Refs elder = format_.read(trace_, left_.table, entry() - kOne);
                   sum.assign(invoke_on_pair(trace_, call_, Stage::combine, elder, sum.value()));
                   height.assign(height.value() + kOne);
                 });
    format_.write(trace_, left_.table, entry(), sum.value());
  }

  /// Of all the table's `count` items. Without an init there must be one.
  Refs prefix(Index count) {
    Variable<std::size_t> rest(count);
    const auto take_largest = [&] {
      const Index height = highest_bit(rest.value());
      rest.assign(rest.value() ^ (kOne << height));
      return format_.read(trace_, left_.table, constant<2U> * height);
    };
    AccumulatorVariable sum(trace_, call_.has_init ? trace_.invoke(call_, Stage::init) : take_largest());
    repeat_while([&] { return rest.value() != constant<0U>; },
                 [&] { sum.assign(invoke_on_pair(trace_, call_, Stage::combine, sum.value(), take_largest())); });
    return sum.value();
  }

 private:
  Trace& trace_;
  const Call& call_;
  const TableFormat& format_;
  const Summary& left_;
};

}  // namespace

std::vector<Block> Summary::blocks() const {
  std::vector<Block> all;
  for (std::uint64_t at = begin; at < end; at = all.back().end()) {
    all.push_back({at, static_cast<std::uint64_t>(std::min(std::countr_zero(at), 63 - std::countl_zero(end - at)))});
  }
  return all;
}

TableFormat::TableFormat(std::span<const Type> fields) {
  const auto align = [&](std::size_t size) { bytes_ = static_cast<std::uint16_t>((bytes_ + size - 1) / size * size); };
  std::size_t widest = 1;
  for (const Type field : fields) {
    const std::size_t size = ir::size_of(field);
    align(size);
    members_.push_back({field, bytes_});
    bytes_ = static_cast<std::uint16_t>(bytes_ + size);
    widest = std::max(widest, size);
  }
  align(widest);
}

// The entry is always there. A fallback says that the kernel cannot fault.
Refs TableFormat::read(Trace& trace, const View& table, Index entry) const {
  Refs fields(members_.size(), trace.memory());
  Refs zeros(trace.memory());
  for (const Member member : members_) zeros.push_back(trace.constant(member.type, 0));
  trace.gather(table, format(), entry.ref(), zeros.data(), fields.data());
  return fields;
}

void TableFormat::write(Trace& trace, const View& table, Index entry, std::span<const Ref> fields) const {
  trace.scatter(table, format(), entry.ref(), fields.data(), ir::Cause::none);
}

void record_merge(Trace& trace, const Call& call, const TableFormat& format, const Summary& left, const Summary& right,
                  const View& prefixes) {
  trace.begin(Stage::store);
  trace.allow_stores(true);
  Merge merge(trace, call, format, left);
  const Index end(right.end);
  const Index blocks(right.blocks().size());
  Variable<std::size_t> block(constant<0U>);
  Variable<std::size_t> position(right.begin);
  repeat_while([&] { return block.value() <= blocks; },
               [&] {
                 const Index at = position.value();
                 Value<bool> has_prefix = prefixes.storage != nullptr;
                 if (!call.has_init) has_prefix = has_prefix && at != constant<0U>;
                 when(has_prefix, [&] { format.write(trace, prefixes, block.value(), merge.prefix(at)); });
                 when(at < end, [&] {
                   const Index height = min(lowest_bit(at), highest_bit(end - at));
                   merge.push(at, height, format.read(trace, right.table, entry_of(at, height)));
                   position.assign(at + (kOne << height));
                 });
                 block.assign(block.value() + kOne);
               });
}

}  // namespace upsweep::detail
