#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <upsweep/detail/recorder.hpp>
#include <vector>

#include "ir/tape.hpp"
#include "runtime/access.hpp"
#include "runtime/device_state.hpp"

namespace upsweep::detail {

inline constexpr std::size_t kMostNodes = 65'000;
inline constexpr std::size_t kMostSlots = 100;

/// The record of one call. While it lives, it is what the calling thread's `record_` functions write to.
class Trace {
 public:
  Trace(DeviceState& device, Primitive primitive, std::size_t inputs, std::size_t outputs);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Throws `invalid_argument` outside a call.
  static Trace& current();

  [[noreturn]] void fail(Errc code, std::string_view cause) const;

  void begin(Stage stage);
  void allow_stores(bool allowed) { stores_allowed_ = allowed; }

  Ref add(const ir::Node& node);
  /// The node that `ref` names. Throws unless the function being traced made it.
  [[nodiscard]] ir::Id id_of(Ref ref) const;
  [[nodiscard]] Type type_of(Ref ref) const { return nodes_[id_of(ref)].type; }

  Ref parameter(Type type) { return add({Op::parameter, type, parameters_++}); }
  Ref argument(Type type, std::uint64_t bits);
  Ref cast(Ref value, Type type);
  Ref input_index(std::size_t count, Direction direction);
  Ref output_index(Direction direction) { return index(outputs_, direction); }

  Ref read(const View& view, Type type, Direction direction);
  void write(const View& view, Ref value, Direction direction);
  Ref scalar(const View& view, Type type);
  Ref gather(const View& view, Type type, Ref index, const Ref* fallback);
  void scatter(const View& view, Ref index, Ref value, const Ref* mask);

  [[nodiscard]] std::span<const ir::Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<ir::Slot> slots() { return slots_; }
  [[nodiscard]] std::span<const Access> accesses() const { return accesses_; }
  [[nodiscard]] std::span<const std::uint64_t> arguments() const { return arguments_; }
  [[nodiscard]] std::pmr::memory_resource* memory() { return &memory_; }

 private:
  Ref index(std::size_t count, Direction direction);
  void check_size(std::string_view what, std::size_t count, std::size_t expected) const;
  [[nodiscard]] bool is_own_index(Ref index, const View& view) const;
  std::uint16_t slot_for(ir::Slot slot, Access access);

  DeviceState& device_;
  Primitive primitive_;
  std::size_t inputs_;
  std::size_t outputs_;
  Trace* outer_;

  std::uint32_t scope_ = 0;
  Stage stage_ = Stage::init;
  std::uint16_t parameters_ = 0;
  bool stores_allowed_ = false;
  std::size_t first_slot_after_stores_ = 0;

  // An ordinary call fits in this room, and so allocates nothing.
  std::array<std::byte, 4096> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size(), std::pmr::new_delete_resource()};
  std::pmr::vector<ir::Node> nodes_{&memory_};
  std::pmr::vector<ir::Slot> slots_{&memory_};
  std::pmr::vector<Access> accesses_{&memory_};
  std::pmr::vector<std::uint64_t> arguments_{&memory_};
};

}  // namespace upsweep::detail
