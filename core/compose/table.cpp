#include "compose/table.hpp"

#include <array>

#include "compose/cell_code.hpp"
#include "compose/long_sum.hpp"
#include "compose/partials.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {
namespace {

using Plane = Value<std::uint32_t>;

/// The result for one field of a fold. `init` has all the fields, or none.
Ref sum_of_limbs(Trace& trace, const LimbSum& sum, const LimbSum::Reader& read, const Fold& fold, std::size_t field,
                 std::span<const Ref> init) {
  const Refs extra = init.empty() ? Refs(trace.memory()) : sum.terms(trace, init[field]);
  const auto with_init = [&](Plane limb) {
    Index cell = read(limb);
    for (std::size_t t = 0; t < extra.size(); t += 2)
      cell = cell + select(Plane(extra[t]) == limb, Index(extra[t + 1]), constant<0U>);
    return cell;
  };
  return fold.partials != nullptr ? fold.partials->keep(trace, field, sum, with_init) : sum.rounded(with_init);
}

}  // namespace

Table::Table(const Steps& steps, std::span<const Type> fields, Op op, std::size_t most_in_bin)
    : fields_(fields), op_(op), most_in_bin_(most_in_bin) {
  if (op == Op::multiply || op == Op::equal || op == Op::not_equal) return;
  std::size_t terms = 0;
  for (const Type field : fields) {
    if (size_of(field) == 8 && op != Op::add) return;
    if (has_limbs(field) && !LimbSum(field, most_in_bin).is_possible()) return;
    if (size_of(field) == 8 || has_limbs(field)) cell_ = Type::u64;
    terms += has_limbs(field) ? size_of(field) / 4 : 1;
  }
  // The kernel holds an item's bin, and a plane and a value for each term.
  if (8 + terms * (4 + size_of(cell_)) > ir::kMostAccumulatorBytes) return;
  lay_out_planes(steps);
}

Table Table::of_trees(const Steps& steps, std::span<const Type> fields) {
  Table table(fields, fields.front());
  table.lay_out_planes(steps);
  return table;
}

void Table::lay_out_planes(const Steps& steps) {
  steps.as_part_of_call([&] {
    first_planes_.push_back(0);
    for (const Type field : fields_)
      first_planes_.push_back(first_planes_.back() + (has_limbs(field) ? LimbSum(field, most_in_bin_).limbs() : 1));
  });
}

std::size_t Table::bytes(std::size_t bins) const {
  if (first_planes_.empty() || bins >= UINT32_MAX / first_planes_.back()) return SIZE_MAX;
  return bins * first_planes_.back() * size_of(cell_);
}

Refs Table::terms(Trace& trace, Ref field) const {
  const Type type = trace.type_of(field);
  if (has_limbs(type)) return LimbSum(type, most_in_bin_).terms(trace, field);
  return {{trace.constant(Type::u32, 0), CellCode(op_).encoded(trace, field, cell_)}, trace.memory()};
}

void Table::add_steps(Steps& steps, std::size_t items, const Binning& binning, const Fold& fold) const {
  const std::size_t bins = binning.bins;
  const CellCode code(op_);
  const Stash cells(steps, std::array{cell_}, bins * first_planes_.back());
  const auto plane_of = [&](std::size_t field, Plane own) { return field == 0 ? own : own + first_planes_[field]; };

  steps.add({.kind = ir::Kind::histogram,
             .inputs = items,
             .outputs = cells.size(),
             .lines = {.bins = bins, .planes = first_planes_.back()},
             .takes_count = binning.takes_count},
            [&](Trace& trace) {
              trace.begin(Stage::load);
              trace.end_with_terms(std::array{binning.bin(trace)}, code.op());
              const Refs item = fold.load(trace);
              for (std::size_t f = 0; f < item.size(); ++f) {
                Refs pairs = terms(trace, item[f]);
                for (std::size_t t = 0; t < pairs.size(); t += 2) pairs[t] = plane_of(f, Plane(pairs[t])).ref();
                trace.end_with_terms(pairs, code.op());
              }
              trace.begin(Stage::store);
              cells.write(trace, std::array{trace.parameters().back()});
              if (!binning.report) return;
              trace.begin(Stage::tally);
              binning.report(trace);
            });

  steps.add({ir::Kind::map, bins, bins}, [&](Trace& trace) {
    trace.begin(Stage::store);
    const Index bin(trace.own_index());
    const Refs init = fold.init ? fold.init(trace) : Refs(trace.memory());
    Refs total(trace.memory());
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      if (has_limbs(fields_[f])) {
        const auto read = [&](Plane limb) { return as_index(trace, cells.at(trace, plane_of(f, limb) * bins + bin)); };
        total.push_back(sum_of_limbs(trace, LimbSum(fields_[f], most_in_bin_), read, fold, f, init));
        continue;
      }
      const Ref own = code.decoded(trace, cells.slice(first_planes_[f] * bins, bins).read(trace).front(), fields_[f]);
      total.push_back(init.empty() ? own : trace.like_first(op_, {init[f], own}));
    }
    fold.store(trace, total);
  });
}

}  // namespace upsweep::detail
