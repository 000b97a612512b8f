// The conversions that change how resources are bound. All are of one stage, so they run in the order asked for.
#pragma once

#include "passes/conversion.h"

namespace hone {

void lower_samplers(Module& module, const Request& request);
void lower_images(Module& module, const Request& request);
void legalize_multidim_array(Module& module, const Request& request);
void split_descriptors(Module& module, const Request& request);
void split_descriptor_arrays(Module& module, const Request& request);
void split_descriptor_structs(Module& module, const Request& request);
void convert_to_sampled_image(Module& module, const Request& request);
void split_combined_image_sampler(Module& module, const Request& request);
void resolve_binding_conflicts(Module& module, const Request& request);
void switch_descriptorset(Module& module, const Request& request);

void check_sampler_options(std::string_view value);
void check_image_options(std::string_view value);
void check_slot_list(std::string_view value);
void check_set_pair(std::string_view value);

// A function that nothing calls would keep the types alive that Vulkan forbids.
inline constexpr Transformations resource_lowering_needs = {Transformation::DeadFunctions};

inline constexpr Conversion descriptor_conversions[] = {
    {"lower-samplers", Stage::Middle, lower_samplers,
     "Give each opaque member of a struct a binding, and arrays of arrays one linear index.", "[clamp]",
     check_sampler_options, resource_lowering_needs},
    {"lower-images", Stage::Middle, lower_images,
     "The same for images alone. With bindless, gather those of one type into one array.", "[bindless,clamp]",
     check_image_options, resource_lowering_needs},
    {"legalize-multidim-array", Stage::Middle, legalize_multidim_array,
     "Turn each array of arrays of resources into one array."},
    {"descriptor-scalar-replacement", Stage::Middle, split_descriptors,
     "Give each element and member of an array or struct of resources a variable and a binding."},
    {"descriptor-array-scalar-replacement", Stage::Middle, split_descriptor_arrays, "The same for arrays alone."},
    {"descriptor-composite-scalar-replacement", Stage::Middle, split_descriptor_structs,
     "The same for structs, and the arrays around them."},
    {"convert-to-sampled-image", Stage::Middle, convert_to_sampled_image,
     "Combine the image and the sampler at each of these bindings.", "SET:BINDING...", check_slot_list},
    {"split-combined-image-sampler", Stage::Middle, split_combined_image_sampler,
     "Turn each combined image sampler into an image and a sampler at the same binding."},
    {"resolve-binding-conflicts", Stage::Middle, resolve_binding_conflicts,
     "Raise bindings until no entry point uses two variables at one."},
    {"switch-descriptorset", Stage::Middle, switch_descriptorset, "Move descriptors to another set.", "FROM:TO",
     check_set_pair},
};

}  // namespace hone
