// Small shaders for the options that the API and the command line share.
#pragma once

#include "samples/samples.h"

namespace hone::testing {

/// A fragment shader whose `body` has the unsigned %index and the float %x, from a block at set 0, binding 1.
/// It writes the float %out.
inline samples::Binary shader_with_parameters(const std::string& names, const std::string& declarations,
                                              const std::string& body) {
  return samples::assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %out
    OpExecutionMode %main OriginUpperLeft
  )" + names + R"(
    OpDecorate %out Location 0
    OpDecorate %Parameters Block
    OpMemberDecorate %Parameters 0 Offset 0
    OpMemberDecorate %Parameters 1 Offset 4
    OpDecorate %parameters DescriptorSet 0
    OpDecorate %parameters Binding 1
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %action = OpTypeFunction %void
    %out_pointer = OpTypePointer Output %float
    %out = OpVariable %out_pointer Output
    %Parameters = OpTypeStruct %uint %float
    %parameters_pointer = OpTypePointer Uniform %Parameters
    %parameters = OpVariable %parameters_pointer Uniform
  )" + declarations + R"(
    %main = OpFunction %void None %action
    %entry = OpLabel
    %both = OpLoad %Parameters %parameters
    %index = OpCompositeExtract %uint %both 0
    %x = OpCompositeExtract %float %both 1
  )" + body + R"(
    OpReturn
    OpFunctionEnd
  )");
}

/// Computes x * x + x, and adds a zero that changes nothing but the sign of a zero.
inline samples::Binary shader_with_float_sums() {
  return shader_with_parameters("", "%zero = OpConstant %float 0", R"(
    %square = OpFMul %float %x %x
    %sum = OpFAdd %float %square %x
    %same = OpFAdd %float %sum %zero
    OpStore %out %same
  )");
}

/// Looks up two tables: `weights` of three floats, and `lights` of two structs with a flag, a vec3 and a mat2.
inline samples::Binary shader_with_tables() {
  return shader_with_parameters(R"(
    OpName %weights "weights"
    OpName %lights "li\"ghts"
  )",
                                R"(
    %bool = OpTypeBool
    %vec2 = OpTypeVector %float 2
    %vec3 = OpTypeVector %float 3
    %mat2 = OpTypeMatrix %vec2 2
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    %yes = OpConstantTrue %bool
    %no = OpConstantFalse %bool
    %a = OpConstant %float 0.5
    %b = OpConstant %float 1.5
    %c = OpConstant %float 2.5
    %Weights = OpTypeArray %float %u3
    %Light = OpTypeStruct %bool %vec3 %mat2
    %Lights = OpTypeArray %Light %u2
    %abc = OpConstantComposite %vec3 %a %b %c
    %cba = OpConstantComposite %vec3 %c %b %a
    %ab = OpConstantComposite %vec2 %a %b
    %ca = OpConstantComposite %vec2 %c %a
    %turn = OpConstantComposite %mat2 %ab %ca
    %flat = OpConstantNull %mat2
    %on = OpConstantComposite %Light %yes %abc %flat
    %off = OpConstantComposite %Light %no %cba %turn
    %all_weights = OpConstantComposite %Weights %a %b %c
    %all_lights = OpConstantComposite %Lights %on %off
    %weights_pointer = OpTypePointer Private %Weights
    %lights_pointer = OpTypePointer Private %Lights
    %weight_pointer = OpTypePointer Private %float
    %light_pointer = OpTypePointer Private %Light
    %weights = OpVariable %weights_pointer Private %all_weights
    %lights = OpVariable %lights_pointer Private %all_lights
  )",
                                R"(
    %i = OpUMod %uint %index %u3
    %j = OpBitwiseAnd %uint %index %u1
    %p = OpAccessChain %weight_pointer %weights %i
    %weight = OpLoad %float %p
    %q = OpAccessChain %light_pointer %lights %j
    %light = OpLoad %Light %q
    %is_on = OpCompositeExtract %bool %light 0
    %colour = OpCompositeExtract %vec3 %light 1
    %brightness = OpDot %float %colour %abc
    %corner = OpCompositeExtract %float %light 2 1 0
    %chosen = OpSelect %float %is_on %brightness %corner
    %product = OpFMul %float %weight %chosen
    OpStore %out %product
  )");
}

/// Declares `struct { sampler2D maps[3]; float gain; } lights[2]` at set 1, binding 4. `name` is in assembly syntax.
inline samples::Binary shader_with_struct_of_samplers(const std::string& name = "lights") {
  return samples::fragment_shader("OpName %lights \"" + name + R"("
    OpMemberName %Light 0 "maps"
    OpMemberName %Light 1 "gain"
    OpDecorate %lights DescriptorSet 1
    OpDecorate %lights Binding 4
  )",
                                  R"(
    %two = OpConstant %uint 2
    %three = OpConstant %uint 3
    %image = OpTypeImage %float 2D 0 0 0 1 Unknown
    %combined = OpTypeSampledImage %image
    %Maps = OpTypeArray %combined %three
    %Light = OpTypeStruct %Maps %float
    %Lights = OpTypeArray %Light %two
    %lights_pointer = OpTypePointer UniformConstant %Lights
    %lights = OpVariable %lights_pointer UniformConstant
  )");
}

}  // namespace hone::testing
