#include "gpu/stream.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/words.hpp"

namespace upsweep::gpu {

namespace {

using fmt::format;

/// A group of a row counts from that row's start, and one of columns from the stream's.
bool are_groups_aligned(const ir::Program& program, const ir::Slot& slot, std::size_t group) {
  const bool counts_from_start = group == 1 || program.layout == ir::Layout::columns;
  return slot.aligned >= (counts_from_start ? ir::Alignment::start : ir::Alignment::each_line);
}

}  // namespace

Stream::Stream(const ir::Program& program, std::size_t slot, std::size_t group)
    : slot_(slot),
      facts_(program.slots[slot]),
      group_(group),
      is_aligned_(are_groups_aligned(program, facts_, group)),
      has_place_(program.has_place(slot)),
      first_argument_(2 * program.slots.size()) {
  for (const ir::Function* function : program.all_functions()) {
    for (const ir::Node& node : function->nodes) {
      if (!ir::has_slot(node.op) || node.number != slot) continue;
      if (node.shift != 0) neighbours_.push_back(node);
      if (std::ranges::find(numbers_, node.offset, &ir::Node::offset) == numbers_.end()) numbers_.push_back(node);
    }
  }
}

bool Stream::is_one_run() const {
  const std::size_t bytes = group_ * facts_.item_bytes;
  return is_aligned_ && (bytes <= 2 || bytes % 4 == 0);
}

/// The lowest address of `count` items from `first`.
std::string Stream::address(std::string_view first, std::string_view count) const {
  if (has_place_) return format("c->buffer{0} + place{0}(c, {1}) * {2}", slot_, first, facts_.item_bytes);
  if (facts_.reversed) return format("c->buffer{} - ({} + {}) * {}", slot_, first, count, facts_.item_bytes);
  return format("c->buffer{} + ({}) * {}", slot_, first, facts_.item_bytes);
}

std::string Stream::in_memory(const ir::Node& node, std::string_view index, int shift) const {
  std::string shifted(index);
  if (shift < 0) shifted = format("{0} - ({0} != 0)", index);
  if (shift > 0) shifted = format("{0} + ({0} + 1 != c->words[{1}])", index, 2 * slot_ + 1);
  return format("*(GLOBAL {}*)({} + {})", ir::name_of(node.type), address(shifted, "1"), node.offset);
}

/// A group's words are in the order of memory, so a reversed stream has its first item last.
std::string Stream::place(const ir::Node& node, std::string_view k) const {
  return format("({}) * {} + {}", facts_.reversed ? format("{} - ({})", group_ - 1, k) : std::string(k),
                facts_.item_bytes, node.offset);
}

std::string Stream::get(std::string_view words, const ir::Node& node, std::string_view k) const {
  return get_number(format("{}->s{}", words, slot_), place(node, k), node.type);
}

std::string Stream::put(std::string_view words, const ir::Node& node, std::string_view value) const {
  return put_number(format("{}->s{}", words, slot_), place(node, "k"), node.type, value);
}

std::string Stream::neighbour(const ir::Node& load) const {
  return format("{}{}_{}_{}", load.shift < 0 ? "before" : "after", slot_, load.offset, ir::name_of(load.type));
}

std::string Stream::members() const {
  std::string text = format("  u32 s{}[{}];\n", slot_, words());
  for (const ir::Node& load : neighbours_) text += format("  {} {};\n", ir::name_of(load.type), neighbour(load));
  return text;
}

std::string Stream::fetch() const {
  std::string text;
  if (is_one_run()) {
    text = format("  read_run(in->s{}, {}, {});\n", slot_, address("first", std::to_string(group_)),
                  group_ * facts_.item_bytes);
  } else {
    for (const ir::Node& load : numbers_) {
      text += format("  UNROLL for (u32 k = 0; k < {}; ++k) {}\n", group_,
                     put("in", load, in_memory(load, "first + k", 0)));
    }
  }
  for (const ir::Node& load : neighbours_) {
    const std::string edge = load.shift < 0 ? "first" : format("first + {}", group_ - 1);
    text += format("  in->{} = {};\n", neighbour(load), in_memory(load, edge, load.shift));
  }
  return text;
}

std::string Stream::flush() const {
  if (is_one_run()) {
    return format("  write_run({}, out->s{}, {});\n", address("first", std::to_string(group_)), slot_,
                  group_ * facts_.item_bytes);
  }
  std::string text;
  for (const ir::Node& store : numbers_) {
    text += format("  UNROLL for (u32 k = 0; k < {}; ++k) {} = {};\n", group_, in_memory(store, "first + k", 0),
                   get("out", store, "k"));
  }
  return text;
}

std::string Stream::each_word(std::size_t& number) const {
  std::string text;
  for (std::size_t w = 0; w < words(); ++w) text += format(" move({}, s{}[{}])", number++, slot_, w);
  return text;
}

// Short runs would take one thread longer to ask for than they take to come.
std::string Stream::expect() const {
  if (has_place_ && facts_.run == ir::kNoRun) return "";
  if (has_place_) {
    return format(
        "  if (c->words[{0}] * {1} >= 1024) {{\n    const u64 run = c->words[{0}];\n"
        "    ROLLED for (u64 at = first, end = first - first % run + run; at < first + count; at = end, end += run) "
        "{{\n"
        "      const u32 bytes = (u32)(least(end, first + count) - at) * {1};\n"
        "      if (bytes >= 32) {{ expect_bytes({2}, bytes); }}\n    }}\n  }}\n",
        first_argument_ + facts_.run, facts_.item_bytes, address("at", "1"));
  }
  return format("  expect_bytes({}, count * {});\n", address("first", "count"), facts_.item_bytes);
}

std::string Stream::from_group(const ir::Node& load) const {
  if (load.shift == 0) return get("in", load, "k");
  return format("k == {} ? in->{} : {}", load.shift < 0 ? 0 : group_ - 1, neighbour(load),
                get("in", load, format("(k + {}) % {}", load.shift < 0 ? group_ - 1 : 1, group_)));
}

std::string Stream::from_memory(const ir::Node& load) const { return in_memory(load, "index", load.shift); }

std::string Stream::to_group(const ir::Node& store, std::string_view value) const { return put("out", store, value); }

std::string Stream::to_memory(const ir::Node& store, std::string_view value) const {
  return format("{} = {};", in_memory(store, "index", 0), value);
}

std::string Stream::piece(const ir::Node& member) const {
  return format("{} + {}", address("index", "1"), member.offset - member.offset % piece_bytes(facts_));
}

}  // namespace upsweep::gpu
