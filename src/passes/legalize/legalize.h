// The steps of legalization. pipeline/legalization.cpp puts them in order.
#pragma once

#include "passes/control_flow/unroll.h"
#include "passes/legalize/choices.h"
#include "passes/legalize/references.h"

namespace hone {

// calls.cpp

/// Inlines each call that is illegal for the storage class of an argument, and with `for_references` each that hands
/// over a reference or shares a Private variable with one.
void inline_illegal_calls(Module& module, bool for_references);
/// The functions that may be illegal for Vulkan until they are inlined: those, and the ones that are passed a chain or
/// need to see where a texel offset or an interpolated value comes from.
Vector<Function*> find_illegal_callees(Module& module);
/// Passes a copy in place of each pointer into a local, where that cannot be noticed.
void copy_chain_arguments(Function& function);
/// Whether an argument is a pointer that only a variable or a parameter may be.
bool is_illegal_argument(const Module& module, Value argument);
/// Whether a call passes a pointer of a storage class that no parameter may have, such as Uniform or Input.
bool passes_forbidden_class(const Module& module, Value call);

// storage_classes.cpp

/// Gives each derived pointer the type that follows from its base.
void retype_pointers(Function& function);

// texel_pointers.cpp

/// Has each texel pointer into a local take the image's value, so that the local's address is not needed.
void detach_texel_pointers(Function& function, ReferenceTypes& types);
void attach_texel_pointers(Function& function);

// stage_copies.cpp

/// Has each interpolation of a local take the local's value.
void detach_interpolants(Function& function);
/// Removes the stores of undefined values to outputs.
void remove_undefined_outputs(Function& function);

// offsets.cpp

/// The operand of an image instruction that should be a constant offset, if it has one.
Value wanted_constant_offset(const Module& module, Value value);
void make_offsets_constant(Function& function);

// resolving_loops.cpp

/// Unrolls the outermost loops that keep offsets, or the selectors of `choices` if given, from being constants.
void unroll_to_resolve(Function& function, const Choices* choices, UnrollBudget& budget);

// legality.cpp

/// The first instruction that holds a reference or uses a missing one, if there is one.
Value find_held_reference(const Function& function, ReferenceTypes& types);
/// Throws an `InputError` about the first thing that legalization should have removed.
void refuse_illegal_code(Function& function, ReferenceTypes& types);
/// Likewise about the first pointer that may lead into several buffers, where the capabilities confine each to one.
void refuse_choices_between_buffers(Module& module);
/// Takes the Private variables with references off the entry points' lists, where even to preserve them is illegal.
void unlist_holders(Module& module, ReferenceTypes& types);
/// Marks what is derived from a NonUniform pointer or handle, which a front end cannot see through a variable.
void spread_non_uniform(Function& function);

}  // namespace hone
