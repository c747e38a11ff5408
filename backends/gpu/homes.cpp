#include "gpu/homes.hpp"

#include <fmt/format.h>

#include <set>

#include "codegen/printer.hpp"
#include "gpu/stream.hpp"
#include "ir/homes.hpp"

namespace upsweep::gpu {

using fmt::format;

std::size_t homeless_bytes(const ir::Program& program) {
  const auto homes = ir::homes_of(program);
  std::size_t bytes = 0;
  for (std::size_t f = 0; f < homes.size(); ++f) bytes += homes[f] ? 0 : ir::size_of(program.fields[f]);
  return bytes;
}

std::string home_functions(const ir::Program& program) {
  const auto homes = ir::homes_of(program);
  std::string gets;
  std::string sets;
  std::set<std::string> expects;
  std::size_t earlier_bytes = 0;
  for (std::size_t f = 0; f < homes.size(); ++f) {
    const ir::Type type = program.fields[f];
    std::string place;
    if (const auto& home = homes[f]) {
      const Stream stream(program, home->slot, 1);
      place =
          stream.from_memory({.op = ir::Op::load, .type = type, .offset = static_cast<std::uint16_t>(home->offset)});
      expects.insert(stream.expect());
    } else {
      const std::string array =
          format("c->scratch + c->header.temporary + c->header.capacity * (FIELD_BYTES + {})", earlier_bytes);
      place = format("((GLOBAL {}*)({}))[number]", ir::name_of(type), array);
      expects.insert(format("  expect_bytes({0} + first * {1}, count * {1});\n", array, ir::size_of(type)));
      earlier_bytes += ir::size_of(type);
    }
    gets += format("  item.{} = {};\n", codegen::member(f), place);
    sets += format("  {} = item.{};\n", place, codegen::member(f));
  }
  return format(
      "FUNCTION Acc get_home(const Context* c, u64 index, u64 number) {{\n  Acc item = {{0}};\n{}  return item;\n}}\n"
      "FUNCTION void set_home(const Context* c, u64 index, u64 number, Acc item) {{\n{}}}\n"
      "FUNCTION void expect_homes(const Context* c, u64 first, u32 count) {{\n{}}}\n",
      gets, sets, fmt::join(expects, ""));
}

}  // namespace upsweep::gpu
