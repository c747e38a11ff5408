#pragma once

#include "ir/program.hpp"

namespace upsweep::ir {

/// Turns the slots that are at least so strided into streams, whose indices go to Program::places.
void stream_strided_slots(Program& program, Strided least);

}  // namespace upsweep::ir
