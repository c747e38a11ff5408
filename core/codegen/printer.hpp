// IR to text, in the part of C that GCC, Clang, CUDA, HIP and OpenCL C share. The text relies on the type names of
// ir::name_of, on FUNCTION and KEEP_WIDE, on to_bits_T and from_bits_T for each type T, and on the functions that
// operations.def calls. A prelude replaces an operation by defining its name, such as to_half_f32_u16, as a macro.
// Nothing that a user wrote appears in it.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "ir/program.hpp"

namespace upsweep::codegen {

/// The variable that holds a node's value.
std::string variable(ir::Id id);

/// The member of `Acc` that holds a field. In C++ it would hide a type of the same name, such as f32.
std::string member(std::size_t field);

/// A parameter of the operator, whose operands are `Acc left, Acc right`.
std::string operand_field(const ir::Node& parameter, std::size_t fields);

class Printer {
 public:
  /// Spells a node that depends on how the kernel reaches memory: an expression for an argument, parameter, index,
  /// load or atomic_add, and a statement for a store or fault.
  using Spelling = std::function<std::string(const ir::Node&)>;

  /// One statement for each node.
  std::string statements(const ir::Function& function, const Spelling& spell);

  /// The one for a node. That of a `when` or `loop` opens a block, and that of an `end` closes it.
  std::string statement(const ir::Function& function, ir::Id id, const Spelling& spell);

  /// Definitions of the operations that those statements call.
  [[nodiscard]] std::string operations() const;

 private:
  std::string call(const ir::Function& function, const ir::Node& node);

  std::map<std::string, std::string> operations_;
};

}  // namespace upsweep::codegen
