#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cpu/vector/steps.hpp"
#include "ir/program.hpp"

namespace upsweep::cpu {

/// A function of the IR, laid out for the interpreter. Each step handles a whole tile of items, so the cost of
/// interpreting it is shared among them. A node's value is an array: a register, a parameter, or a stream itself.
struct Routine {
  enum class Action : std::uint8_t {
    constant,
    argument,
    size,
    scalar,
    parameter,
    index,
    point_at_stream,  ///< The value is read where it lies.
    copy_stream,      ///< The stream is reversed, shifted or of structs, or may be overwritten while its value is still
                      ///< needed.
    arithmetic,
    gather,
    scatter,
    write_stream,
    atomic,
    fault,
    copy,  ///< Makes a variable, or reads one.
    assign,
    when,  ///< Its value, like a loop's, is the mask of the items for which the region runs.
    loop,
    test,
    end,
  };

  struct Step {
    Action action;
    ir::Id id;
    ir::Node node;
    ArithmeticStep arithmetic = nullptr;
    ir::Type source{};  ///< Of the first operand of arithmetic.
    Moves moves{};
    bool reversed = false;
    std::size_t stride = 0;  ///< Of the slot's items, in bytes. It is more than the value's size within a struct.
    /// A uniform step makes one item. This says whether that is then repeated over a register.
    bool broadcasts = false;
    /// Where the register starts, in bytes for each item of a tile. kNoRegister if there is none.
    std::size_t place = kNoRegister;
    ir::Id region = ir::kNone;  ///< The innermost one around the step.
    /// The step after which to go on: for a `when` or `test` that no item passes, and for the `end` of a loop.
    std::size_t jump = 0;

    [[nodiscard]] bool reads_stream() const {
      return action == Action::point_at_stream || action == Action::copy_stream;
    }
  };

  static constexpr std::size_t kNoRegister = SIZE_MAX;

  Routine(const ir::Function& function, std::span<const ir::Slot> slots);

  [[nodiscard]] const Step& step_of(ir::Id id) const;

  std::vector<Step> uniform;  ///< The same for every item, so run once a call.
  std::vector<Step> varying;
  std::vector<Step> reads;  ///< One of `varying` for each stream that is read.
  std::vector<ir::Id> results;
  std::vector<bool> is_computed;  ///< For each result: whether a step of `varying` can write it anywhere.
  std::size_t node_count = 0;
  std::size_t bytes_per_item = 0;  ///< Of all registers.
};

/// Whether the node reads or writes whole items of a stream, front to back.
bool is_forward_stream(const ir::Program& program, const ir::Node& node);

}  // namespace upsweep::cpu
