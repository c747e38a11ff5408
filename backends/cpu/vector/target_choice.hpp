#pragma once

namespace upsweep::cpu {

/// Makes the steps use the instruction set that UPSWEEP_CPU_TARGET names, if it is set. Call it before looking up any
/// step. Throws `no_device` if this build or this processor has no such target.
void choose_target();

}  // namespace upsweep::cpu
