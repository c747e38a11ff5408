// UPSWEEP_EXPORT marks what the shared library exports. Everything else in it is hidden.
#pragma once

#include <upsweep/compiler.hpp>
