#include "cpu/accumulators.hpp"

#include <algorithm>
#include <cstring>

namespace upsweep::cpu {

Accumulators::Accumulators(const Kernel& kernel, const Call& call, Arena& arena)
    : kernel_(kernel),
      call_(call),
      arena_(arena),
      capacity_(std::min<std::uint64_t>(kernel.tile, call.launch.inputs + 2)),
      load_(kernel.load, call, arena, capacity_),
      combine_(kernel.combine, call, arena, capacity_ / 2),
      store_(kernel.store, call, arena, kernel.kind == ir::Kind::reduce ? 1 : capacity_),
      loaded_(arena.take<std::byte*>(field_count())),
      parameters_(arena.take<std::byte*>(2 * field_count())) {}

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

void Accumulators::split(Columns items, Columns evens, Columns odds, std::size_t count) const {
  for (std::size_t f = 0; f < field_count(); ++f) {
    kernel_.fields[f].split(address(items, f), address(evens, f), address(odds, f), count);
  }
}

void Accumulators::merge(Columns evens, Columns odds, Columns items, std::size_t count) const {
  for (std::size_t f = 0; f < field_count(); ++f) {
    kernel_.fields[f].merge(address(evens, f), address(odds, f), address(items, f), count);
  }
}

void Accumulators::combine(Columns left, Columns right, Columns out, std::size_t count) {
  for (std::size_t done = 0; done < count; done += capacity_ / 2) {
    const std::size_t part = std::min(capacity_ / 2, count - done);
    for (std::size_t f = 0; f < field_count(); ++f) {
      parameters_[f] = address(left + done, f);
      parameters_[field_count() + f] = address(right + done, f);
      combine_.aim(f, address(out + done, f));
    }
    combine_.run(0, part, parameters_);
    for (std::size_t f = 0; f < field_count(); ++f) {
      std::byte* const destination = address(out + done, f);
      if (combine_.result(f) != destination) {
        std::memcpy(destination, combine_.result(f), part * kernel_.fields[f].item_bytes);
      }
    }
  }
}

Columns Accumulators::seed() {
  const Columns seed = allocate(1);
  Frame init(kernel_.init, call_, arena_, 1);
  init.run(0, 1);
  for (std::size_t f = 0; f < field_count(); ++f) {
    const std::uint64_t zero = 0;
    const void* const value = kernel_.seed == ir::Seed::none ? static_cast<const void*>(&zero) : init.result(f);
    std::memcpy(address(seed, f), value, kernel_.fields[f].item_bytes);
  }
  return seed;
}

Columns Accumulators::load(std::uint64_t first, std::size_t count) {
  if (count != 0) load_.run(first, count);
  for (std::size_t f = 0; f < field_count(); ++f) loaded_[f] = count != 0 ? load_.result(f) : nullptr;
  return {loaded_};
}

void Accumulators::store(std::uint64_t first, std::size_t count, Columns results) {
  for (std::size_t f = 0; f < field_count(); ++f) parameters_[f] = address(results, f);
  store_.run(first, count, parameters_);
}

}  // namespace upsweep::cpu
