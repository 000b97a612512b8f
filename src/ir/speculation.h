// Whether an instruction may run where it did not before, and what running it costs.
#pragma once

#include "ir/function.h"

namespace hone {

/// Whether an instruction is harmless on any path that its operands reach: it has no effect, no undefined behaviour
/// whatever the operands are, and does not see other invocations. Its result may be undefined on the new paths.
///
/// Whoever speculates must call `drop_overflow_promises`. A load of a local or Private variable counts as harmless,
/// but keeps its value only if it crosses no write.
bool can_speculate(const Module& module, Value value);

/// Overflow under NoSignedWrap or NoUnsignedWrap is undefined behaviour, which only the old paths are known to avoid.
inline void drop_overflow_promises(Function& function, Value value) {
  function.set_flags(value, function.module()[value].flags - Flags{Flag::NoSignedWrap, Flag::NoUnsignedWrap});
}

/// Whether even a pure instruction has to stay where it is: it is volatile, works on a cooperative matrix together with
/// its group, or promises a result that is uniform among the invocations that meet at this very place.
bool is_tied_to_its_place(const Module& module, Value value);

/// A rough price in instructions of a scalar GPU. Naming a part of a value or of memory is free, a vector pays for
/// each component, and an access of memory for some of its wait.
unsigned cost(const Module& module, Value value);

inline constexpr unsigned max_scalar_count = 1024;

/// How many scalars a value of this type holds, up to `max_scalar_count`. Logical pointers and handles hold none.
unsigned scalar_count(const Module& module, Type type);

}  // namespace hone
