#include "cpu/trees/accumulators.hpp"

#include <algorithm>
#include <cstring>

namespace upsweep::cpu {

Accumulators::Accumulators(const Kernel& kernel, const Context& context, Arena& arena, const Plan& plan)
    : kernel_(kernel),
      context_(context),
      arena_(arena),
      capacity_(plan.tile),
      width_(plan.width + (plan.method == Plan::Method::lanes ? kLaneVectorBytes : 0)),
      load_(kernel.load, context.native.load, context, arena, capacity_),
      combine_(kernel.combine, context.native.combine, context, arena, capacity_ / 2),
      store_(kernel.store, context.native.store, context, arena,
             ir::stores_each_item(kernel.kind) || has_segments(kernel) ? capacity_ : width_),
      loaded_(arena.take<std::byte*>(field_count())),
      parameters_(arena.take<std::byte*>(4 * field_count())),
      seed_(allocate(width_)) {
  Frame init(kernel.init, nullptr, context, arena, 1);
  init.run(0, 1);
  for (std::size_t f = 0; f < field_count(); ++f) {
    const std::uint64_t zero = 0;
    const void* const value = kernel.seed == ir::Seed::none ? static_cast<const void*>(&zero) : init.result(f);
    std::memcpy(address(seed_, f), value, kernel.fields[f].item_bytes);
    kernel.fields[f].fill(address(seed_, f), width_);
  }
}

Columns Accumulators::allocate(const Kernel& kernel, Arena& arena, std::size_t count) {
  auto** const fields = arena.take<std::byte*>(kernel.fields.size());
  for (std::size_t f = 0; f < kernel.fields.size(); ++f)
    fields[f] = arena.take<std::byte>(count * kernel.fields[f].item_bytes);
  return {fields};
}

void Accumulators::copy(Columns from, Columns to, std::size_t count) const {
  for (std::size_t f = 0; f < field_count(); ++f) {
    std::memcpy(address(to, f), address(from, f), count * kernel_.fields[f].item_bytes);
  }
}

void Accumulators::fill(Columns one, Columns to, std::size_t count) const {
  if (count == 0) return;
  copy(one, to);
  for (std::size_t f = 0; f < field_count(); ++f) kernel_.fields[f].fill(address(to, f), count);
}

void Accumulators::gather(Columns array, const std::uint32_t* picks, Columns to, std::size_t count) const {
  for (std::size_t f = 0; f < field_count(); ++f)
    kernel_.fields[f].gather(address(array, f), picks, address(to, f), count);
}

void Accumulators::scatter(Columns from, const std::uint32_t* picks, Columns array, std::size_t count) const {
  for (std::size_t f = 0; f < field_count(); ++f)
    kernel_.fields[f].scatter(address(from, f), picks, address(array, f), count);
}

void Accumulators::split(Columns items, Columns evens, Columns odds, std::size_t count, std::size_t width) const {
  for (std::size_t f = 0; f < field_count(); ++f) {
    const std::size_t unit = width * kernel_.fields[f].item_bytes;
    if (width == 1) {
      kernel_.fields[f].split(address(items, f), address(evens, f), address(odds, f), count);
    } else {
      kernel_.transposes.copy_units(address(items, f), 2 * unit, address(evens, f), unit, unit, (count + 1) / 2);
      kernel_.transposes.copy_units(address(items, f) + unit, 2 * unit, address(odds, f), unit, unit, count / 2);
    }
  }
}

void Accumulators::merge(Columns evens, Columns odds, Columns items, std::size_t count, std::size_t width) const {
  for (std::size_t f = 0; f < field_count(); ++f) {
    const std::size_t unit = width * kernel_.fields[f].item_bytes;
    if (width == 1) {
      kernel_.fields[f].merge(address(evens, f), address(odds, f), address(items, f), count);
    } else {
      kernel_.transposes.copy_units(address(evens, f), unit, address(items, f), 2 * unit, unit, (count + 1) / 2);
      kernel_.transposes.copy_units(address(odds, f), unit, address(items, f) + unit, 2 * unit, unit, count / 2);
    }
  }
}

void Accumulators::totals(Columns items, Columns totals, std::size_t count) {
  if (context_.native.totals != nullptr) {
    context_.native.totals(&context_.for_native, pass(0, items), pass(1, totals), count);
  } else {
    kernel_.fused.totals(address(items, 0), address(totals, 0), count, address(items, 0));
  }
}

void Accumulators::prefixes(Columns items, Columns coarse, Columns fine, std::size_t count, bool has_first) {
  if (context_.native.prefixes != nullptr) {
    context_.native.prefixes(&context_.for_native, pass(0, items), pass(1, coarse), pass(2, fine), count, has_first);
  } else {
    kernel_.fused.prefixes(address(items, 0), address(coarse, 0), address(fine, 0), count, address(items, 0));
  }
}

void Accumulators::combine(Columns left, Columns right, Columns out, std::size_t count) {
  if (kernel_.builtin != nullptr) {
    kernel_.builtin(address(out, 0), address(left, 0), address(right, 0), address(left, 0), count);
    return;
  }
  for (std::size_t done = 0; done < count; done += capacity_ / 2) {
    const std::size_t part = std::min(capacity_ / 2, count - done);
    pass(0, left + done);
    pass(1, right + done);
    if (context_.native.combine != nullptr) {
      combine_.run_native(0, part, parameters_, pass(2, out + done));
      continue;
    }
    for (std::size_t f = 0; f < field_count(); ++f) combine_.aim(f, address(out + done, f));
    combine_.run(0, part, parameters_);
    for (std::size_t f = 0; f < field_count(); ++f) {
      std::byte* const destination = address(out + done, f);
      if (combine_.result(f) != destination) {
        std::memcpy(destination, combine_.result(f), part * kernel_.fields[f].item_bytes);
      }
    }
  }
}

Columns Accumulators::neutral() {
  const Columns neutral = allocate(width_);
  const std::uint64_t bits = kernel_.neutral.value_or(0);
  std::memcpy(address(neutral, 0), &bits, kernel_.fields[0].item_bytes);
  kernel_.fields[0].fill(address(neutral, 0), width_);
  return neutral;
}

Columns Accumulators::load(std::uint64_t first, std::size_t count) {
  if (count != 0) load_.run(first, count);
  for (std::size_t f = 0; f < field_count(); ++f) loaded_[f] = count != 0 ? load_.result(f) : nullptr;
  return {loaded_};
}

void Accumulators::load_into(std::uint64_t first, std::size_t count, Columns to) {
  const auto is_in_place = [](const Loops::Output& output) { return output.place == Routine::kNoRegister; };
  if (context_.native.load != nullptr && std::ranges::none_of(kernel_.load.loops.outputs, is_in_place)) {
    load_.run_native(first, count, nullptr, pass(0, to));
  } else {
    copy(load(first, count), to, count);
  }
}

void Accumulators::store(std::uint64_t first, std::size_t count, Columns results) {
  store_.run(first, count, pass(0, results));
}

}  // namespace upsweep::cpu
