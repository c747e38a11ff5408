// The whole library, apart from the host reference in <upsweep/reference.hpp>.
#pragma once

#include <upsweep/compiler.hpp>

#ifdef UPSWEEP_DETAIL_CAN_COMPILE
#include <upsweep/algorithms.hpp>
#include <upsweep/arithmetic.hpp>
#include <upsweep/atomics.hpp>
#include <upsweep/bits.hpp>
#include <upsweep/buffer.hpp>
#include <upsweep/carry.hpp>
#include <upsweep/complex.hpp>
#include <upsweep/control.hpp>
#include <upsweep/copy.hpp>
#include <upsweep/device.hpp>
#include <upsweep/error.hpp>
#include <upsweep/groups.hpp>
#include <upsweep/half.hpp>
#include <upsweep/maths.hpp>
#include <upsweep/matrix.hpp>
#include <upsweep/operators.hpp>
#include <upsweep/order.hpp>
#include <upsweep/parts.hpp>
#include <upsweep/primitives.hpp>
#include <upsweep/queue.hpp>
#include <upsweep/ragged.hpp>
#include <upsweep/random.hpp>
#include <upsweep/scalar.hpp>
#include <upsweep/search.hpp>
#include <upsweep/segments.hpp>
#include <upsweep/sets.hpp>
#include <upsweep/sharded.hpp>
#include <upsweep/sort.hpp>
#include <upsweep/structs.hpp>
#include <upsweep/totals.hpp>
#include <upsweep/value.hpp>
#include <upsweep/views.hpp>
#endif
