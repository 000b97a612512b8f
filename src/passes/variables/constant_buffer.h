// Moves the tables of constants to a storage buffer that the caller binds.
#pragma once

#include "analysis/module_variables.h"
#include "hone/hone.h"

namespace hone {

/// Fills in the result's `constant_data` and `constant_tables`. Throws `InputError` if the module has a descriptor at
/// `place`, whether or not it has a table to move.
void move_tables_to_buffer(Module& module, ModuleVariables& variables, DescriptorSlot place, Result& result);

}  // namespace hone
