// What a fake driver or runtime pretends, and what it has been asked. It runs no kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace upsweep::test {

struct FakeGpu {
  struct Range {
    char* start;
    std::size_t bytes;
    bool is_mapped_by_hand = false;
  };

  struct UserObject {
    void (*release)(void*);
    void* data;
    bool is_in_graph = false;
  };

  static constexpr std::uint64_t kCaptureId = 77;

  int version = 0;
  std::vector<int> capabilities = {90};  ///< Of each of NVIDIA's GPUs.
  std::string architecture = "gfx90a:sramecc+:xnack-";
  int lanes = 64;
  int multiprocessors = 48;
  std::vector<Range> ranges;  ///< The user's device memory.
  std::vector<Range> nodes;   ///< Of the graph being captured. Each allocates its range, unless that is empty.
  bool fails_to_give_ranges = false;
  bool graph_refuses_objects = false;
  void* captured_stream = nullptr;
  bool captured_stream_blocks = false;  ///< Whether it synchronises with the legacy stream.

  std::string image;  ///< The last module's, up to its first zero.
  int launches = 0;
  std::size_t blocks = 0;  ///< Of the last launch, as is `shared_bytes`.
  std::size_t shared_bytes = 0;
  int last_error = 0;
  bool is_capture_spoilt = false;
  std::vector<UserObject> user_objects;

  [[nodiscard]] const Range* range_of(const void* address) const {
    const auto found = std::ranges::find_if(
        ranges, [&](const Range& range) { return address >= range.start && address < range.start + range.bytes; });
    return found == ranges.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool is_captured(const void* stream) const { return stream != nullptr && stream == captured_stream; }

  [[nodiscard]] bool is_held_up_by_capture(const void* stream) const {
    return reinterpret_cast<std::uintptr_t>(stream) <= 1 && captured_stream != nullptr && captured_stream_blocks;
  }

  void note_launch(std::size_t grid, std::size_t shared) {
    ++launches;
    blocks = grid;
    shared_bytes = shared;
  }

  /// These two take the only flags that the vendors define, and one reference.
  bool create_user_object(void** object, void* data, void (*release)(void*), unsigned references, unsigned flags) {
    if (references != 1 || flags != 1) return false;
    *object = &user_objects.emplace_back(UserObject{release, data});
    return true;
  }

  bool give_to_graph(const void* graph, void* object, unsigned references, unsigned flags) {
    if (graph != this || graph_refuses_objects || references != 1 || flags != 1) return false;
    static_cast<UserObject*>(object)->is_in_graph = true;
    return true;
  }

  void destroy_graph() {
    for (const UserObject& object : user_objects) {
      if (object.is_in_graph) object.release(object.data);
    }
    user_objects.clear();
  }
};

}  // namespace upsweep::test
