#include "compose/stretch.hpp"

#include <vector>

#include "compose/fold.hpp"

namespace upsweep::detail {

Stretch::Stretch(QueueState& queue, const Call& call)
    : queue_(queue),
      call_(call),
      outputs_(checked_outputs(queue, call)),
      steps_(std::make_unique<Steps>(queue, call.primitive)) {
  steps_->refuse_capture(kCannotContinueInGraph);
  if (call.primitive == Primitive::exclusive_scan && !call.has_init)
    Survey(*steps_, call, nullptr, true).require_empty(*steps_, Fold::of(call));
  whole_ = std::make_unique<Trace>(queue.device(), call.primitive, call.inputs, outputs_);
  record_plainly(*whole_, call);
  whole_->seal();
  validate(*whole_, kind_of(call.primitive));
  format_ = TableFormat(whole_->fields());
}

bool Stretch::writes_over(const Stretch& other) const {
  return detail::writes_over(whole_->slots(), whole_->accesses(), other.whole_->slots(), other.whole_->accesses());
}

View Stretch::new_table(std::size_t entries) const {
  View table = steps_->as_part_of_call([&] { return queue_.cell(entries * entry_bytes()); });
  table.count = entries;
  return table;
}

Summary Stretch::new_summary(std::uint64_t begin, std::uint64_t end, std::span<const std::byte> entries) const {
  Summary summary{begin, end, new_table(kSummaryEntries)};
  steps_->as_part_of_call([&] { queue_.write(summary.table, entries.data(), entries.size()); });
  return summary;
}

void Stretch::download(const Summary& summary, std::span<std::byte> entries) const {
  steps_->as_part_of_call([&] { queue_.read(summary.table, entries.data(), entries.size()); });
}

Summary Stretch::add_totals(std::uint64_t begin) {
  Summary own = new_summary(begin, begin + call_.inputs);
  for (const Block block : own.blocks()) {
    add(ir::Kind::reduce, block.size(), 1, from(block.start - begin), [&](Trace& trace) {
      record_stage(trace, call_, Stage::load);
      record_stage(trace, call_, Stage::combine);
      trace.begin(Stage::store);
      trace.allow_stores(true);
      format_.write(trace, own.table, Index(block.entry()), trace.parameters());
    });
  }
  return own;
}

Summary Stretch::add_copy(const Summary& summary) {
  Summary copy = new_summary(summary.begin, summary.end);
  const std::size_t words = table_bytes() / 4;
  const auto words_of = [&](const View& table) { return Buffer<std::uint32_t>({table.storage, table.offset, words}); };
  add(ir::Kind::map, words, words, {0, words, words}, [&](Trace& trace) {
    trace.begin(Stage::store);
    words_of(copy.table).receive(words_of(summary.table).trace(Direction::forward), Direction::forward);
  });
  return copy;
}

void Stretch::add_merge(const Summary& left, const Summary& right) {
  add(ir::Kind::map, 1, 1, from(0), [&](Trace& trace) { record_merge(trace, call_, format_, left, right, {}); });
}

View Stretch::add_prefixes(const Summary& left, const Summary& right) {
  View prefixes = new_table(right.blocks().size() + 1);
  add(ir::Kind::map, 1, 1, from(0), [&](Trace& trace) { record_merge(trace, call_, format_, left, right, prefixes); });
  return prefixes;
}

// Within a block, and all through the blocks that do not rise, a prefix is the one before them followed by a prefix of
// their own items. Only at the end of a rising block is it grouped otherwise.
void Stretch::add_results(const Summary& own, const View& prefixes) {
  const std::vector<Block> blocks = own.blocks();
  const ir::Kind kind = kind_of(call_.primitive);
  if (!ir::stores_each_item(kind) && own.end != 0) {
    add_lone_result(0, prefixes, blocks.size());
    return;
  }
  if (own.begin == 0) {
    add(kind, call_.inputs, outputs_, from(0), [&](Trace& trace) { record_plainly(trace, call_); });
    return;
  }
  std::size_t first = 0;
  std::size_t b = 0;
  for (; b < blocks.size() && blocks[b].is_rising(); first += blocks[b++].size()) {
    const std::size_t count = blocks[b].size() - (ir::is_inclusive(kind) ? 1 : 0);
    add_scan(first, count, count, prefixes, b);
    if (count < blocks[b].size()) add_lone_result(first + count, prefixes, b + 1);
  }
  add_scan(first, call_.inputs - first, outputs_ - first, prefixes, b);
}

void Stretch::add_scan(std::size_t first, std::size_t inputs, std::size_t outputs, const View& prefixes,
                       std::size_t entry) {
  if (outputs == 0) return;
  add(kind_of(call_.primitive), inputs, outputs, from(first), [&](Trace& trace) {
    trace.begin(Stage::init);
    trace.end_with(format_.read(trace, prefixes, Index(entry)));
    for (const Stage stage : {Stage::load, Stage::combine, Stage::store}) record_stage(trace, call_, stage);
  });
}

void Stretch::add_lone_result(std::size_t at, const View& prefixes, std::size_t entry) {
  add(ir::Kind::map, 1, 1, from(at), [&](Trace& trace) {
    trace.begin(Stage::store);
    trace.invoke(call_, Stage::store, format_.read(trace, prefixes, Index(entry)));
  });
}

}  // namespace upsweep::detail
