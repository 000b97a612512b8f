// The conversions that change declarations.
#pragma once

#include "passes/conversion.h"

namespace hone {

void canonicalize_ids(Module& module, const Request& request);
void eliminate_dead_members(Module& module, const Request& request);
void set_spec_defaults(Module& module, const Request& request);
void check_spec_defaults(std::string_view value);
void specialize(Module& module, const Request& request);
void check_specialization(std::string_view value);
void check_array_lengths(Module& module, const Request& request);
void freeze_spec_constants(Module& module, const Request& request);
void fold_spec_constants(Module& module, const Request& request);
void unify_constants(Module& module, const Request& request);
void remove_duplicates(Module& module, const Request& request);
void trim_capabilities(Module& module, const Request& request);
void spread_volatile_semantics(Module& module, const Request& request);
void remove_dont_inline(Module& module, const Request& request);
void modify_maximal_reconvergence(Module& module, const Request& request);
void check_reconvergence_change(std::string_view value);
void pack_struct(Module& module, const Request& request);
void check_struct_packing(std::string_view value);

/// The reader spreads every group over its targets, so it is enough that the module is written again.
inline void flatten_decorations(Module& /*module*/, const Request& /*request*/) {}

inline constexpr Conversion module_conversions[] = {
    {"set-spec-const-default-value", Stage::First, set_spec_defaults,
     "Give specialization constants new default values.", "ID:VALUE ...", check_spec_defaults},
    {"specialize",
     Stage::First,
     specialize,
     "Fix the specialization constant with this id or name, and fold what follows.",
     "ID=VALUE",
     check_specialization,
     {Transformation::Simplify, Transformation::DeadBranches, Transformation::DeadCode, Transformation::MergeBlocks,
      Transformation::BypassEmptyBlocks}},
    {"freeze-spec-const", Stage::First, freeze_spec_constants,
     "Turn specialization constants into constants of their default values."},
    {"fold-spec-const-op-composite", Stage::First, fold_spec_constants,
     "Evaluate the specialization expressions whose operands are constants."},
    {"flatten-decorations", Stage::First, flatten_decorations, "Replace decoration groups by plain decorations."},
    {"remove-dont-inline", Stage::First, remove_dont_inline, "Remove the DontInline hint from every function."},
    {"modify-maximal-reconvergence", Stage::First, modify_maximal_reconvergence,
     "Give maximal reconvergence to every entry point, or take it away.", "add|remove", check_reconvergence_change},
    {"eliminate-dead-members", Stage::Late, eliminate_dead_members,
     "Remove the members of structs and blocks that nothing uses."},
    {"struct-packing", Stage::Late, pack_struct, "Move a struct's members to the lowest offsets that a rule allows.",
     "NAME:RULE", check_struct_packing},
    {"unify-const", Stage::Late, unify_constants, "Merge equal constants, also those with names."},
    {"remove-duplicates", Stage::Late, remove_duplicates,
     "Merge equal types, and drop repeated decorations, capabilities, extensions and imports."},
    {"spread-volatile-semantics", Stage::Last, spread_volatile_semantics,
     "Mark as volatile the built-ins that can change while a shader runs."},
    {"trim-capabilities", Stage::Last, trim_capabilities, "Remove the capabilities and extensions that nothing needs."},
    {"canonicalize-ids", Stage::Last, canonicalize_ids,
     "Choose ids by content, so that similar modules compress well together."},
};

/// Ends a run that has specialized. It has no flag of its own.
inline constexpr Conversion array_length_check = {"check-array-lengths", Stage::Last, check_array_lengths, {}};

}  // namespace hone
