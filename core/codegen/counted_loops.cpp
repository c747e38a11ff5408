#include "codegen/counted_loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "codegen/printer.hpp"
#include "ir/counted_loop.hpp"

namespace upsweep::codegen {
namespace {

using fmt::format;

/// A longer loop would gain little, and be slow to compile twice.
constexpr ir::Id kMostNodes = 300;

std::string both_copies(const ir::Function& function, ir::Id first, const ir::CountedLoop& loop,
                        const LoopSpelling& spell) {
  // One copy after the other, as a spelling may gather the members of a struct.
  std::vector<std::string> lines;
  for (ir::Id id = first; id <= loop.end; ++id) lines.push_back(spell.statement(id, false));
  std::string before;
  std::string quick;
  std::string careful;
  for (ir::Id id = first; id <= loop.end; ++id) {
    const ir::Node& node = function.nodes[id];
    const std::string& line = lines[id - first];
    if (std::ranges::binary_search(loop.invariants, id)) {
      before += line;
      continue;
    }
    careful += line;
    if (id == loop.next) {
      quick += format("  {} {} = {} + 1;\n", ir::name_of(node.type), variable(id), variable(loop.current));
    } else if (!loop.covers(id)) {
      quick += line;
    } else {
      quick += ir::has_slot(node.op) ? spell.statement(id, true) : format("  boolean {} = 1;\n", variable(id));
    }
  }
  std::string fits = format("{} == 1", variable(loop.step));
  if (ir::is_signed(function.nodes[loop.counter].type)) fits += format(" && {} >= 0", variable(loop.counter));
  for (const std::uint16_t slot : loop.slots)
    fits += format(" && (u64){} <= {}", variable(loop.limit), spell.size(slot));
  return format("  {{\n{}  if ({}) {{\n{}  }} else {{\n{}  }}\n  }}\n", before, fits, quick, careful);
}

}  // namespace

std::string with_counted_loops(const ir::Function& function, ir::Id first, ir::Id end, const LoopSpelling& spell) {
  std::string text;
  for (ir::Id id = first; id < end; ++id) {
    const auto loop = ir::CountedLoop::at(function, id);
    if (loop && loop->end - id <= kMostNodes) {
      text += both_copies(function, id, *loop, spell);
      id = loop->end;
    } else {
      text += spell.statement(id, false);
    }
  }
  return text;
}

}  // namespace upsweep::codegen
