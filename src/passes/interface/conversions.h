// The conversions that change the inputs and outputs of a stage.
#pragma once

#include "passes/conversion.h"

namespace hone {

void remove_unused_interface_variables(Module& module, const Request& request);
/// The same, but for the outputs that the next stage may read, which stay.
void remove_unused_interface_variables_but_varyings(Module& module, const Request& request);
void fix_interpolations(Module& module, const Request& request);
void lower_clip_cull_distances(Module& module, const Request& request);
void split_per_member_structs(Module& module, const Request& request);
void split_interface_elements(Module& module, const Request& request);
void analyze_live_input(Module& module, const Request& request);
void remove_dead_output_stores(Module& module, const Request& request);
void remove_dead_input_components(Module& module, const Request& request);
void remove_dead_output_components(Module& module, const Request& request);

void check_distance_location(std::string_view value);
void check_live_outputs(std::string_view value);
void check_input_component_scope(std::string_view value);

inline constexpr Conversion interface_conversions[] = {
    {"remove-unused-interface-variables", Stage::Middle, remove_unused_interface_variables,
     "List in each entry point only the variables that it uses."},
    {"interpolate-fixup", Stage::Middle, fix_interpolations,
     "Give InterpolateAt* a pointer to the input, where it has the loaded value."},
    // First, so that the sizes do not depend on what is optimized away, and the Private array can be promoted.
    {"lower-clip-cull-distances", Stage::First, lower_clip_cull_distances,
     "Pack clip and cull distances into one array; with a location, into vec4 varyings.", "[LOCATION[:CLIP:CULL]]",
     check_distance_location},
    {"split-per-member-structs", Stage::Middle, split_per_member_structs,
     "Give each member of an input or output block a variable of its own."},
    {"interface-variable-scalar-replacement", Stage::Middle, split_interface_elements,
     "Give each element of an input or output array or matrix a variable of its own."},
    {"analyze-live-input", Stage::Last, analyze_live_input,
     "Find the locations and built-ins that the stage reads, for the API's result."},
    {"eliminate-dead-output-stores", Stage::Middle, remove_dead_output_stores,
     "Remove stores to outputs, but for the listed ones that the next stage reads.", "LOCATIONS:BUILTINS",
     check_live_outputs},
    {"eliminate-dead-output-components", Stage::Middle, remove_dead_output_components,
     "Cut unused members and elements off the end of outputs."},
    {"eliminate-dead-input-components", Stage::Middle, remove_dead_input_components,
     "Cut unused members and elements off the end of vertex inputs, or of any stage's.", "[any-stage]",
     check_input_component_scope},
};

}  // namespace hone
