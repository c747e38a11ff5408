#pragma once

#include <upsweep/detail/recorder.hpp>

#include "expression/lexer.hpp"

namespace upsweep::expression {

/// The value of a token of the kind `number`, with the type that it has in C.
detail::Number read_literal(const Source& source, const Token& token);

}  // namespace upsweep::expression
