#include "compose/fold.hpp"

#include <algorithm>

#include "calls/primitive.hpp"
#include "compose/accumulators.hpp"

namespace upsweep::detail {

Fold Fold::of(const Call& call) {
  Fold fold{
      {},
      Items::of(call).load,
      [&call](Trace& trace, auto left, auto right) { return invoke_on_pair(trace, call, Stage::combine, left, right); },
      storer_of(call),
      call.is_exact};
  if (call.has_init) fold.init = [&call](Trace& trace) { return trace.invoke(call, Stage::init); };
  return fold;
}

void Fold::record(Trace& trace) const {
  if (init) {
    trace.begin(Stage::init);
    trace.end_with(init(trace));
  }
  trace.begin(Stage::load);
  trace.end_with(load(trace));
  trace.begin(Stage::combine);
  const Refs both = trace.parameters();
  trace.end_with(combine(trace, std::span(both).first(both.size() / 2), std::span(both).last(both.size() / 2)));
  trace.begin(Stage::store);
  store(trace, trace.parameters());
}

bool is_scan(Primitive primitive) { return ir::stores_each_item(kind_of(primitive)); }

Survey::Survey(const Steps& steps, const Fold& fold, std::size_t inputs, std::size_t outputs, const Call* keys,
               bool looks_at_operator) {
  Trace trace(steps.queue().device(), steps.primitive(), inputs, outputs == kAnySize ? inputs : outputs);
  fold.record(trace);
  const std::size_t nodes = trace.nodes().size();
  Refs key(trace.memory());
  if (keys != nullptr) {
    const Index index(trace.own_index());
    key = keys->inputs == inputs ? trace.invoke(*keys, Stage::load) : Items::of(*keys).at(trace, index);
    if (keys->outputs != kAnySize) store_at(trace, *keys, index, key);
  }
  validate(trace, is_scan(steps.primitive()) ? ir::Kind::inclusive_scan : ir::Kind::reduce);
  writes_over_keys = looks_at_operator && is_scan(steps.primitive()) &&
                     std::ranges::any_of(trace.nodes().subspan(nodes), [&](const ir::Node& node) {
                       return node.op == Op::load &&
                              writes_over(trace.slots(), trace.accesses(), trace.slots().subspan(node.number, 1),
                                          trace.accesses().subspan(node.number, 1));
                     });

  steps.as_part_of_call([&] {
    fields.assign(trace.fields().begin(), trace.fields().end());
    counts.assign(trace.counts().begin(), trace.counts().end());
    for (const Ref field : key) key_fields.push_back(trace.type_of(field));
    if (looks_at_operator)
      builtin = ir::builtin_of({ir::Kind::reduce, ir::Layout::whole, trace.nodes().first(nodes), trace.slots()});
  });
}

Refs Survey::record_empty(Trace& trace, const Fold& fold) const {
  if (fold.init) return fold.init(trace);
  Refs identity(trace.memory());
  for (const ir::Node& field : builtin.identity) identity.push_back(trace.constant(field.type, field.bits()));
  return identity;
}

void Survey::require_empty(const Steps& steps, const Fold& fold) const {
  if (!fold.init && builtin.identity.empty())
    steps.queue().device().fail(name_of(steps.primitive()), Errc::invalid_argument, kNoIdentity);
}

bool Survey::ignores_order() const { return ir::ignores_order(builtin.op, fields); }

}  // namespace upsweep::detail
