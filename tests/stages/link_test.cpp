// What `optimize_pipeline` does to varyings, and what it leaves alone.
#include "hone/hone_c.h"
#include "stages/pipelines.h"

namespace hone::check::testing {
namespace {

/// A vertex and a fragment stage with the same declarations, in which IO is `out` and `in`.
Stages pair_with(const std::string& declarations, const std::string& writes, const std::string& color) {
  return {vertex_with("#define IO out\n" + declarations, writes),
          fragment_with("#define IO in\n" + declarations, color)};
}

/// The layout of both sides, which is given once if they agree.
std::string varyings_of(const Stages& pair, const PipelineOptions& options = {}) {
  const PipelineResult result = linked(pair, options);
  const std::string outputs = outputs_of(result.stages[0]);
  const std::string inputs = inputs_of(result.stages[1]);
  return outputs == inputs ? outputs : outputs + " into " + inputs;
}

std::string error_of(const Stages& stages) { return optimize_pipeline(views_of(stages)).error; }

TEST(Linking, RemovesUnreadOutputsAndLanesWithTheirCode) {
  const Stages pair = pair_with("@0 IO vec4 a; @1 IO vec4 b; @2 IO vec3 c; @3 IO vec2 d;",
                                "a = sin(q); b = p * 3.0; c.z = p.x * p.y; c.x = p.z; d = exp(p.xy); c.y = d.x;",
                                "vec4(b.y, b.w, c.zy)");
  const PipelineResult result = linked(pair);
  EXPECT_EQ(outputs_of(result.stages[0]), "1:2 2:2");
  EXPECT_EQ(inputs_of(result.stages[1]), "1:2 2:2");
  EXPECT_FALSE(has_op(result.stages[0], Op::GlslSin));
  EXPECT_EQ(inputs_of(result.stages[0]), "0:4");
  EXPECT_EQ(result.varyings_before.components, 13U);
  EXPECT_EQ(result.varyings_after.components, 4U);
  const auto& map = result.stages[1].interface_map;
  EXPECT_EQ(std::ranges::count_if(map,
                                  [](const InterfaceEntry& entry) {
                                    return entry.from.name == "b" && entry.from.component == 3U &&
                                           entry.to.component == 1U;
                                  }),
            1);

  const PipelineResult preserved = linked(pair, {.stage = {.preserve_interface = true}});
  EXPECT_EQ(outputs_of(preserved.stages[0]), "0:4 1:4 2:3 3:2");
  EXPECT_EQ(inputs_of(preserved.stages[0]), "0:4 1:4");
  EXPECT_FALSE(has_op(preserved.stages[0], Op::GlslSin));
}

TEST(Linking, KeepsEveryLaneThatARunTimeIndexCanChoose) {
  EXPECT_EQ(
      varyings_of(pair_with("@0 IO vec4 a; @1 flat IO int i; @2 IO vec2 b[2]; @4 IO vec2 c;",
                            "a = q; i = gl_VertexIndex; b[0] = p.xy; b[1] = vec2(1); c[gl_VertexIndex & 1] = p.w;",
                            "vec4(a[i & 3], b[i & 1].x, c.x, 1)")),
      "0:4 1:1 2:[2] 4:2");
}

TEST(Linking, PassesConstantsButNotWhatCanVary) {
  EXPECT_EQ(varyings_of(pair_with(R"(@0 IO vec4 a; @1 flat IO int same; @2 IO float either; @3 IO float special;
                                     @4 IO vec2 moved; layout(constant_id = 0) const float s = 2.0;)",
                                  R"(a = vec4(0.25, q.x, 1, 2); special = s; moved = vec2(3, q.y);
                                     if (p.x > 0.5) { same = 7; either = 1.0; } else { same = 7; either = 2.0; })",
                                  "a * float(same) + vec4(either, special, interpolateAtOffset(moved, vec2(0.25)))")),
            "0:1 2:1 3:1 4:1");
}

TEST(Linking, MergesEqualVaryings) {
  EXPECT_EQ(varyings_of(pair_with("@0 IO float depth; @1 IO vec3 view; @2 IO vec2 again; @3 IO vec3 gray;",
                                  "depth = -q.z; view = -q.xyz; again = view.yx; gray = vec3(p.x);",
                                  "vec4(view * gray, depth) + interpolateAtCentroid(again).xyxy")),
            "1:3 3:1");
}

TEST(Linking, KeepsEqualValuesApartIfTheyTravelDifferently) {
  EXPECT_EQ(varyings_of(pair_with(
                R"(@0 IO float a; @1 flat IO float b; @2 noperspective IO float c; @3 centroid IO float d;
                                     @4 IO mediump float e; @5 IO float later;)",
                "a = b = c = d = later = q.x; e = q.x; if (p.x > 0.5) later = q.y;", "vec4(a, b, c, d) + e * later")),
            "0:1 1:1 2:1 3:1 4:1 5:1");
}

TEST(Linking, LeavesInvariantValuesAndSampleShadingAlone) {
  EXPECT_EQ(varyings_of({vertex_with("@0 invariant out float a; @1 out float b; @2 out float c;", "a = b = c = 1.0;"),
                         fragment_with("@0 in float a; @1 sample in float b; @2 in float c;", "vec4(a, b, c, 1)")}),
            "0:1 1:1");
}

TEST(Linking, KeepsWhatTransformFeedbackCaptures) {
  EXPECT_EQ(varyings_of({vertex_with("layout(location = 3, xfb_offset = 0) out vec4 a; @5 out vec2 b; @6 out float c;",
                                     "a = q; b = q.xy * 2.0; c = q.w;"),
                         fragment_with("@5 in vec2 b;", "b.xyxy")},
                        {.pack_locations = true}),
            "0:2 3:4 into 0:2");
}

TEST(Linking, SplitsOnlyTheAggregatesThatLoseSomething) {
  EXPECT_EQ(varyings_of(pair_with(R"(@0 IO Data { vec4 a; flat int b; vec2 c[2]; } data; @4 IO mat2 whole;
                                     @6 IO vec4 row[2]; @8 IO mat2 unread;)",
                                  R"(data.a = q; data.b = gl_VertexIndex; data.c = vec2[](p.xy * 2.0, p.zw * 3.0);
                                     whole = mat2(p * q); row[0] = p + q; row[1] = p - q; unread = mat2(q);)",
                                  "vec4(whole * data.c[1], data.b, row[1].z)")),
            "1:1 3:2 4:{} 7:1");
}

TEST(Linking, NarrowsAndPacksWideAndNarrowTypes) {
  const Stages pair = pair_with(R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
      @0 flat IO dvec4 a; @2 flat IO dvec3 b; @4 flat IO double c; @5 IO f16vec4 h; @6 IO float16_t k; @7 IO float f;)",
                                "a = dvec4(q); b = dvec3(p); c = double(p.w) * 3.0; h = f16vec4(q); h.y = 2.0hf;"
                                "k = float16_t(p.x); f = q.x * q.y;",
                                "vec4(b + a.w * c, f) + vec4(h.yzw, k)");
  EXPECT_EQ(varyings_of(pair), "0:1 2:3 4:1 5:2 6:1 7:1");
  EXPECT_EQ(varyings_of(pair, {.pack_locations = true}), "0:3 2:1 2.2:1 3:2 3.2:1 4:1");
}

TEST(Linking, RemovesButDoesNotNarrowWhatCanOnlyBeStored) {
  const auto module = [](const std::string& entry_point, const std::string& body) {
    return assemble(R"(OpCapability Shader
      OpCapability StorageInputOutput16
      OpMemoryModel Logical GLSL450
      )" + entry_point +
                    R"(
      OpDecorate %wide Location 0
      OpDecorate %a Location 1
      OpDecorate %b Location 2
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %f16 = OpTypeFloat 16
      %f32 = OpTypeFloat 32
      %half2 = OpTypeVector %f16 2
      %vec2 = OpTypeVector %f32 2
      )" + body + "\nOpReturn\nOpFunctionEnd");
  };
  const Binary vertex = module("OpEntryPoint Vertex %main \"main\" %wide %a %b", R"(
    %in = OpTypePointer Input %vec2
    %out = OpTypePointer Output %half2
    %wide = OpVariable %in Input
    %a = OpVariable %out Output
    %b = OpVariable %out Output
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %x = OpLoad %vec2 %wide
    %y = OpFConvert %half2 %x
    OpStore %a %y
    OpStore %b %y)");
  const Binary fragment =
      module("OpEntryPoint Fragment %main \"main\" %wide %a %b OpExecutionMode %main OriginUpperLeft", R"(
    %in = OpTypePointer Input %half2
    %out = OpTypePointer Output %f32
    %wide = OpVariable %out Output
    %a = OpVariable %in Input
    %b = OpVariable %in Input
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %x = OpLoad %half2 %b
    %y = OpFConvert %vec2 %x
    %z = OpCompositeExtract %f32 %y 1
    OpStore %wide %z)");
  EXPECT_EQ(varyings_of({vertex, fragment}), "2:2");
}

TEST(Linking, LeavesARoundedConversionWithItsStore) {
  const Binary vertex = assemble(R"(OpCapability Shader
    OpCapability Float16
    OpCapability StorageInputOutput16
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %p %h %k
    OpDecorate %p Location 0
    OpDecorate %h Location 0
    OpDecorate %k Location 1
    OpDecorate %rounded FPRoundingMode RTZ
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %f16 = OpTypeFloat 16
    %f32 = OpTypeFloat 32
    %half4 = OpTypeVector %f16 4
    %vec4 = OpTypeVector %f32 4
    %in = OpTypePointer Input %vec4
    %half_out = OpTypePointer Output %half4
    %out = OpTypePointer Output %vec4
    %p = OpVariable %in Input
    %h = OpVariable %half_out Output
    %k = OpVariable %out Output
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %x = OpLoad %vec4 %p
    %rounded = OpFConvert %half4 %x
    OpStore %h %rounded
    %back = OpLoad %half4 %h
    %wide = OpFConvert %vec4 %back
    OpStore %k %wide
    OpReturn
    OpFunctionEnd)");
  const Binary reads_half = fragment_with(
      "#extension GL_EXT_shader_explicit_arithmetic_types : require\n@0 in f16vec4 h;", "vec4(h.yw * 3.0hf, 0, 1)");
  EXPECT_EQ(varyings_of({vertex, reads_half}), "0:4");
  EXPECT_EQ(varyings_of({vertex, fragment_with("@1 in vec4 k;", "k")}), "0:4 1:4 into 1:4");
}

TEST(Linking, FollowsMembersThatHaveTheirOwnPlaces) {
  EXPECT_EQ(
      varyings_of(pair_with("IO Placed { layout(location = 9, component = 2) vec2 high; @8 centroid float low; };",
                            "high = q.xy; low = q.z;", "vec4(high.y + low)")),
      "8:1 9.2:1");
}

TEST(Linking, PacksOnlyVaryingsOfOneKindTogether) {
  const Stages pair = pair_with(R"(@2 IO vec2 a; @5 IO vec3 b; layout(location = 5, component = 3) IO float c;
                                   @9 IO vec2 d; @11 flat IO float e; @12 flat IO int i;)",
                                "a = p.xy; b = q.xyz; c = q.w; d = p.zw; e = p.x; i = gl_VertexIndex;",
                                "vec4(a, d) + vec4(b, c) + e * float(i)");
  EXPECT_EQ(varyings_of(pair), "2:2 5:3 5.3:1 9:2 11:1 12:1");
  EXPECT_EQ(varyings_of(pair, {.pack_locations = true}), "0:3 0.3:1 1:2 1.2:2 2:1 3:1");
  const PipelineResult result = optimize_pipeline(views_of(pair), {.pack_locations = true});
  const auto& map = result.stages[0].interface_map;
  const auto entry = std::ranges::find(map, "d", [](const InterfaceEntry& one) { return one.from.name; });
  ASSERT_NE(entry, map.end());
  EXPECT_EQ(std::tuple(entry->conversion, entry->from.location, entry->to.location, entry->to.component),
            std::tuple("pack-locations", 9U, 1U, 2U));
}

TEST(Linking, WorksAlongAWholeChainGivenInAnyOrder) {
  Stages backward = five_stages();
  std::ranges::reverse(backward);
  const PipelineResult result = linked(backward);
  EXPECT_EQ(result.stages[4].stage, "vertex");
  EXPECT_EQ(outputs_of(result.stages[4]), "0:2 3:2");
  // Location 4 is only read back, by another invocation.
  EXPECT_EQ(outputs_of(result.stages[3]), "0:[2] 3:[2] 4:[1]");
  EXPECT_EQ(outputs_of(result.stages[2]), "0:2");
  EXPECT_EQ(inputs_of(result.stages[0]), "0:2 6:1");
  EXPECT_FALSE(has_op(result.stages[4], Op::GlslSin));

  // What the last stage given writes is for someone else.
  const PipelineResult front = linked({five_stages()[0], five_stages()[1]});
  EXPECT_EQ(outputs_of(front.stages[1]), "0:[4] 1:[2] 2:1 3:[2] 4:[2]");
}

TEST(Linking, KeepsOutputsApartThatDifferAtSomeVertex) {
  const Binary geometry = stage("geom", R"(layout(points) in; layout(line_strip, max_vertices = 2) out;
    @0 out float a; @1 out float b;
    void main() { vec4 p = gl_in[0].gl_Position; a = p.x; EmitVertex(); b = p.x; a = b = p.y; EmitVertex(); })");
  EXPECT_EQ(varyings_of({geometry, fragment_with("@0 in float a; @1 in float b;", "vec4(a, b, 0, 1)")}), "0:1 1:1");
}

TEST(Linking, TellsPrimitivesFromVerticesInAMesh) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "needs a validator that knows mesh shaders well";
  const std::string extension = "#extension GL_EXT_mesh_shader : require\n";
  const Binary mesh = stage("mesh", extension + R"(layout(local_size_x = 3) in;
    layout(triangles, max_vertices = 3, max_primitives = 3) out; layout(binding = 0) uniform U { vec4 u[3]; };
    @0 out vec4 a[]; @1 out float twin[]; @2 perprimitiveEXT out vec2 face[]; @3 out float unread[];
    void main() {
      uint i = gl_LocalInvocationIndex;
      SetMeshOutputsEXT(3, 3); gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1, 2);
      vec4 v = u[i];
      gl_MeshVerticesEXT[i].gl_Position = v; a[i] = v; twin[i] = v.x; face[i] = vec2(4, v.x); unread[i] = v.y;
    })");
  const PipelineResult result =
      linked({mesh, fragment_with(extension + "@0 in vec4 a; @1 in float twin; @2 perprimitiveEXT in vec2 face;",
                                  "vec4(a.x, twin, face)")},
             {.pack_locations = true});
  EXPECT_EQ(outputs_of(result.stages[0]), "0:[1] 1:[1]");
  EXPECT_EQ(error_of({mesh, fragment_with("@2 in vec2 face;", "face.xyxy")}),
            "location 2 does not match: the mesh stage writes vec2<f32> for each primitive ('face'), and the fragment "
            "stage reads vec2<f32> ('face')");
}

TEST(Linking, ReadsTheCornersOfATriangleFromWhatIsLeft) {
  const PipelineResult result = linked({vertex_with("@0 out vec4 a; @1 out float b;", "a = q; b = q.z;"),
                                        fragment_with(R"(#extension GL_EXT_fragment_shader_barycentric : require
                               @0 pervertexEXT in vec4 a[]; @1 in float b;)",
                                                      "vec4(a[0].z, a[1].z, a[2].w, b)")});
  EXPECT_EQ(inputs_of(result.stages[1]), "0:[2] 1:1");
}

TEST(Linking, NamesTheLocationAndBothTypesOfAMismatch) {
  const Binary vertex = vertex_with("@1 out vec3 normal;", "normal = q.xyz;");
  EXPECT_EQ(error_of({vertex, fragment_with("@1 flat in ivec3 id;", "vec4(1)")}),
            "location 1 does not match: the vertex stage writes vec3<f32> ('normal'), and the fragment stage reads "
            "vec3<i32> ('id')");
  const Binary hungry = fragment_with("@1 in vec2 a; @2 in float b; layout(constant_id = 0) const bool reads = false;",
                                      "vec4(a, reads ? b : 0.0, 1)");
  EXPECT_EQ(error_of({vertex, hungry}),
            "location 2 does not match: the vertex stage writes nothing, and the fragment stage reads f32 ('b')");
  // Once nothing reads it, an input needs no output. And an output may be the wider.
  const PipelineResult frozen =
      optimize_pipeline(views_of({vertex, hungry}), {.stage = {.conversions = {"freeze-spec-const"}}});
  ASSERT_EQ(frozen.error, "");
  EXPECT_EQ(outputs_of(frozen.stages[0]), "1:2");
}

TEST(Linking, LeavesVaryingsOfUnknownSizeWithAWarning) {
  const PipelineResult result =
      optimize_pipeline(views_of(pair_with("layout(constant_id = 0) const int n = 2; @0 IO float a; @1 IO float b[n];",
                                           "a = 1.0; b[0] = q.x;", "vec4(b[0])")));
  ASSERT_EQ(result.error, "");
  EXPECT_EQ(outputs_of(result.stages[0]), "0:1 1:[1]");
  EXPECT_EQ(result.stages[0].warnings.size(), 1U);
}

TEST(Linking, RefusesWhatIsNoPipeline) {
  const Stages& five = five_stages();
  EXPECT_EQ(error_of({five[0]}), "a pipeline needs at least two stages");
  EXPECT_EQ(error_of({five[4], five[4]}), "there is more than one fragment stage");
  EXPECT_EQ(error_of({five[0], five[1], five[4]}), "a fragment stage cannot follow a tessellation control stage");
  const PipelineResult result = optimize_pipeline(views_of({five[0], {1, 2, 3}}));
  EXPECT_FALSE(result.ok());
  EXPECT_EQ(result.faulty_module, 1U);
  EXPECT_TRUE(result.stages.empty());
}

TEST(Linking, LeavesAllStagesAloneIfOneHasAnUnknownInstruction) {
  Stages stages = pair_with("@0 IO vec4 a;", "a = q;", "vec4(1)");
  constexpr uint32_t unknown_instruction = 1 << 16 | 0xFFF0;
  stages[1].insert(stages[1].end() - 2, unknown_instruction);
  const PipelineResult result = optimize_pipeline(views_of(stages));
  EXPECT_EQ(words_of(result), stages);
  EXPECT_EQ(result.stages.at(1).warnings.size(), 1U);
}

TEST(Linking, HasTheSameResultsInC) {
  const Stages& five = five_stages();
  const PipelineResult expected = optimize_pipeline(views_of({five[3], five[4]}), {.pack_locations = true});
  const uint32_t* modules[] = {five[3].data(), five[4].data()};
  size_t counts[] = {five[3].size(), five[4].size()};
  hone_result* results[2];
  ASSERT_EQ(hone_optimize_pipeline(modules, counts, 2, nullptr, HONE_PIPELINE_PACK_LOCATIONS, results), 1);
  for (size_t i = 0; i < 2; ++i) {
    size_t count = 0;
    const uint32_t* const words = hone_result_words(results[i], &count);
    EXPECT_EQ(Binary(words, words + count), expected.stages[i].words);
    hone_result_destroy(results[i]);
  }
  modules[1] = nullptr;
  ASSERT_EQ(hone_optimize_pipeline(modules, counts, 2, nullptr, 0, results), 0);
  for (hone_result* result : results) {
    EXPECT_TRUE(std::string(hone_result_error(result)).starts_with("module 1: "));
    hone_result_destroy(result);
  }
}

}  // namespace
}  // namespace hone::check::testing
