#include "gpu/homes.hpp"

#include <fmt/format.h>

#include <set>

#include "codegen/printer.hpp"
#include "gpu/lone_item.hpp"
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
  LoneItem at_home;
  std::set<std::string> expects;
  std::size_t earlier_bytes = 0;
  for (std::size_t f = 0; f < homes.size(); ++f) {
    const ir::Type type = program.fields[f];
    const std::string field = "item." + codegen::member(f);
    if (const auto& home = homes[f]) {
      const Stream stream(program, home->slot, 1);
      const ir::Node access{.op = ir::Op::load, .type = type, .offset = static_cast<std::uint16_t>(home->offset)};
      gets += format("  {} = {};\n", field, at_home.load(stream, access));
      at_home.store(stream, access, field);
      expects.insert(stream.expect());
    } else {
      const std::string array =
          format("c->scratch + c->header.temporary + c->header.capacity * (FIELD_BYTES + {})", earlier_bytes);
      const std::string place = format("((GLOBAL {}*)({}))[number]", ir::name_of(type), array);
      gets += format("  {} = {};\n", field, place);
      sets += format("  {} = {};\n", place, field);
      expects.insert(format("  expect_bytes({0} + first * {1}, count * {1});\n", array, ir::size_of(type)));
      earlier_bytes += ir::size_of(type);
    }
  }
  return format(
      "FUNCTION Acc get_home(const Context* c, u64 index, u64 number) {{\n  Acc item = {{0}};\n{}  return item;\n}}\n"
      "FUNCTION void set_home(const Context* c, u64 index, u64 number, Acc item) {{\n{}}}\n"
      "FUNCTION void expect_homes(const Context* c, u64 first, u32 count) {{\n{}}}\n",
      at_home.fetches() + gets, sets + at_home.flushes(), fmt::join(expects, ""));
}

}  // namespace upsweep::gpu
