#include "gpu/lone_item.hpp"

#include <fmt/core.h>

#include "gpu/words.hpp"

namespace upsweep::gpu {

using fmt::format;

bool LoneItem::declare(const std::string& words, std::size_t bytes, std::string& text) {
  const bool is_new = declared_.insert(words).second;
  if (is_new) text += format("  u32 {}[{}] = {{0}};\n", words, bytes / 4);
  return is_new;
}

std::string LoneItem::load(const Stream& stream, const ir::Node& load) {
  const std::size_t bytes = piece_bytes(stream.facts());
  if (bytes <= ir::size_of(load.type) || load.shift != 0) return stream.from_memory(load);
  const std::string words = format("fetched{}_{}", stream.slot(), load.offset / bytes);
  if (declare(words, bytes, fetches_))
    fetches_ += format("  read_run({}, {}, {});\n", words, stream.piece(load), bytes);
  return get_number(words, load.offset % bytes, load.type);
}

void LoneItem::store(const Stream& stream, const ir::Node& store, std::string_view value) {
  const std::size_t bytes = piece_bytes(stream.facts());
  if (bytes <= ir::size_of(store.type)) {
    writes_ += format("  {}\n", stream.to_memory(store, value));
    return;
  }
  const std::string words = format("flushed{}_{}", stream.slot(), store.offset / bytes);
  if (declare(words, bytes, puts_)) writes_ += format("  write_run({}, {}, {});\n", stream.piece(store), words, bytes);
  puts_ += format("  {}\n", put_number(words, store.offset % bytes, store.type, value));
}

}  // namespace upsweep::gpu
