#include "gpu/stream.hpp"

#include <fmt/core.h>

namespace upsweep::gpu {

using fmt::format;

Stream::Stream(const ir::Program& program, std::size_t slot, std::size_t group)
    : slot_(slot), facts_(program.slots[slot]), group_(group) {
  for (const ir::Node& node : program.load.nodes) {
    if (node.op != ir::Op::load || node.number != slot) continue;
    has_before_ |= node.shift < 0;
    has_after_ |= node.shift > 0;
  }
}

/// The lowest address of `count` items from `first`.
std::string Stream::address(std::string_view first, std::size_t count) const {
  if (facts_.reversed) return format("c->buffer{} - ({} + {}) * {}", slot_, first, count, size());
  return format("c->buffer{} + ({}) * {}", slot_, first, size());
}

std::string Stream::item(std::string_view index, int shift) const {
  std::string shifted(index);
  if (shift < 0) shifted = format("{0} - ({0} != 0)", index);
  if (shift > 0) shifted = format("{0} + ({0} + 1 != c->words[{1}])", index, 2 * slot_ + 1);
  return format("*(GLOBAL {}*)({})", type(), address(shifted, 1));
}

/// A group's words are in the order of memory, so a reversed stream has its first item last.
std::string Stream::place(std::string_view k) const {
  return format("({}) * {}, {}", facts_.reversed ? format("{} - ({})", group_ - 1, k) : std::string(k), size(), size());
}

std::string Stream::put(std::string_view words, std::string_view value) const {
  return format("put_bits({}->s{}, {}, to_bits_{}({}));", words, slot_, place("k"), type(), value);
}

std::string Stream::members() const {
  std::string text = format("  u32 s{}[{}];\n", slot_, (group_ * size() + 3) / 4);
  if (has_before_) text += format("  {} before{};\n", type(), slot_);
  if (has_after_) text += format("  {} after{};\n", type(), slot_);
  return text;
}

std::string Stream::fetch() const {
  std::string text = facts_.aligned
                         ? format("  read_global(in->s{}, {}, {});\n", slot_, address("first", group_), group_ * size())
                         : format("  UNROLL for (u32 k = 0; k < {}; ++k) {}\n", group_, put("in", item("first + k")));
  if (has_before_) text += format("  in->before{} = {};\n", slot_, item("first", -1));
  if (has_after_) text += format("  in->after{} = {};\n", slot_, item(format("first + {}", group_ - 1), 1));
  return text;
}

/// The plan gives a group of one to outputs that are not aligned.
std::string Stream::flush() const {
  return format("  write_global({}, out->s{}, {});\n", address("first", group_), slot_, group_ * size());
}

std::string Stream::from_group(const ir::Node& load) const {
  const std::string k = load.shift == 0 ? "k" : format("(k + {}) % {}", load.shift < 0 ? group_ - 1 : 1, group_);
  std::string within = format("from_bits_{}(get_bits(in->s{}, {}))", type(), slot_, place(k));
  if (load.shift < 0) return format("k == 0 ? in->before{} : {}", slot_, within);
  if (load.shift > 0) return format("k == {} ? in->after{} : {}", group_ - 1, slot_, within);
  return within;
}

std::string Stream::from_memory(const ir::Node& load) const { return item("index", load.shift); }

std::string Stream::to_group(std::string_view value) const { return put("out", value); }

std::string Stream::to_memory(std::string_view value) const { return format("{} = {};", item("index"), value); }

}  // namespace upsweep::gpu
