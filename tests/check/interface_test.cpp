// How the two modules' inputs, outputs and effects are matched, in every stage.
#include "check/pairs.h"

namespace hone::check::testing {
namespace {

TEST(Buffer, DifferenceNamesThePlaceTheValuesAndTheSeed) {
  EXPECT_TRUE(differ(compute("if (i == 2) out_u[i] = {{40|41}};"),
                     "GLCompute entry point \"main\" differs: byte 8 of the buffer at set 0, binding 2 is 40 in the "
                     "original and 41 in the optimized module (seed 1)"));
}

TEST(Buffer, StoreMayNotBeLostOrAdded) {
  EXPECT_TRUE(differ(compute("out_u[i] = 1; {{out_f[i] = 7;|}}")));
  EXPECT_TRUE(differ(compute("out_u[i] = 1; {{|out_f[i] = 7;}}")));
}

TEST(Buffer, StoreOfWhatIsThereMayGo) { EXPECT_TRUE(agree(compute("out_u[i] = 1; {{out_f[i] = out_f[i];|}}"))); }

TEST(Buffer, MayLoseAMemberThatIsNotUsed) {
  EXPECT_TRUE(agree(
      compute("out_f[i] = {{used|renamed}};",
              "layout(binding = 4) uniform B { {{vec4 unused; float used;|layout(offset = 16) float renamed;}} };")));
  EXPECT_TRUE(differ(compute("out_f[i] = used;", "layout(binding = 4) uniform B { {{vec4 unused;|}} float used; };")));
}

TEST(Buffer, IsMatchedByItsBinding) {
  EXPECT_TRUE(differ(compute("out_f[i] = x;", "layout(binding = {{4|5}}) uniform B { float x; };")));
}

TEST(Buffer, AliasesAnotherAtTheSameBinding) {
  const std::string body = "uint x = view[i]; out_u[i] = x + 1; out_f[i] = {{view[i]|x}} % 2;";
  EXPECT_TRUE(differ(compute(body, "layout(binding = 2) buffer View { uint view[]; };")));
  EXPECT_TRUE(agree(compute(body, "layout(binding = 4) buffer View { uint view[]; };")));
}

TEST(Buffer, MayBeReadAsAnotherType) {
  EXPECT_TRUE(agree(compute("out_u[i] = {{floatBitsToUint(f[i])|bits[i]}};",
                            "layout(binding = 1) readonly buffer Bits { uint bits[]; };")));
}

TEST(Buffer, HasTheLayoutOfItsMatrices) {
  EXPECT_TRUE(agree(compute("out_f[i] = {{m[1][i]|m[i][1]}};",
                            "layout(binding = 4, {{row_major|column_major}}) uniform M { mat4 m; };")));
}

TEST(Buffer, InAnArrayIsDistinctFromItsNeighbour) {
  EXPECT_TRUE(
      differ(compute("all[{{0|1}}].x[i] = 9;", "layout(binding = 4) buffer B { uint x[]; } all[2];"), "binding 4"));
}

TEST(Buffer, CanBeReachedByAddress) {
  const std::string declarations =
      "#extension GL_EXT_buffer_reference : require\n"
      "layout(buffer_reference) buffer Node { uint x[4]; };"
      "layout(push_constant) uniform P { Node from, to; };";
  EXPECT_TRUE(agree(compute("to.x[i] = from.x[i] {{* 2|<< 1}};", declarations)));
  EXPECT_TRUE(differ(compute("to.x[i] = {{from|to}}.x[i] * 2;", declarations)));
}

TEST(Inputs, ReachABranchThatTestsForAConstant) {
  EXPECT_TRUE(differ(compute("out_u[i] = u[i] == 0x12345 ? {{1|2}} : 0;")));
}

TEST(Inputs, AreMatchedByLocationAndComponent) {
  const std::string declarations =
      "{{layout(location = 1) in vec2 p;|layout(location = 1, component = 1) in float y;}}";
  EXPECT_TRUE(agree(fragment("color = vec4({{p.y|y}});", declarations)));
  EXPECT_TRUE(differ(fragment("color = vec4({{p.x|y}});", declarations), "the output at location 0"));
}

TEST(Texture, MayBeSampledOnceOrTwiceAndInAnyOrder) {
  EXPECT_TRUE(
      agree(fragment("{{vec4 t = texture(image, uv); color = t * t - texture(image, uv.yx);|"
                     "vec4 t = texture(image, uv.yx); color = texture(image, uv) * texture(image, uv) - t;}}")));
}

TEST(Texture, IsContinuousInItsCoordinates) {
  EXPECT_TRUE(agree(fragment("color = texture(image, {{uv / 3.0|uv * (1.0 / 3.0)}});")));
}

TEST(Texture, DependsOnEveryOperand) {
  EXPECT_TRUE(differ(fragment("color = texture(image, {{uv|uv.yx}});")));
  EXPECT_TRUE(
      differ(fragment("color = texture({{image|other}}, uv);", "layout(binding = 1) uniform sampler2D other;")));
  EXPECT_TRUE(differ(fragment("color = textureLod(image, uv, {{0|1}});")));
  EXPECT_TRUE(differ(fragment("color = textureOffset(image, uv, ivec2({{0, 1|1, 0}}));")));
}

TEST(StorageImage, IsMemory) {
  const std::string image = "layout(binding = 4, r32ui) uniform uimage2D cells;";
  EXPECT_TRUE(differ(compute("imageStore(cells, ivec2({{i, 1|1, i}}), uvec4(77));", image),
                     "a texel of the resource at set 0, binding 4"));
  EXPECT_TRUE(
      differ(compute("ivec2 p = ivec2(i); uint x = imageLoad(cells, p).x; imageAtomicAdd(cells, p, 1);"
                     "out_u[i] = {{imageLoad(cells, p).x|x}};",
                     image)));
}

TEST(Fragment, DiscardIsCompared) {
  EXPECT_TRUE(
      differ(fragment("color = vec4(1); if (uv.x < {{0.5|0.25}}) discard;"), "whether the fragment is discarded"));
  EXPECT_TRUE(agree(fragment("{{color = vec4(1);|}} if (uv.x < 0.5) discard; color = vec4(2);")));
}

TEST(Vertex, BuiltInOutputIsCompared) {
  EXPECT_TRUE(differ(glsl("vert", "void main() { gl_Position = vec4(gl_VertexIndex, 0, {{0|1}}, 1); }"),
                     "component 2 of the output Position"));
}

TEST(Geometry, EmitReadsTheOutputsAndLeavesThemUndefined) {
  EXPECT_TRUE(differ(glsl("geom", R"(
    layout(points) in;
    layout(points, max_vertices = 2) out;
    void main() {
      gl_Position = gl_in[0].gl_Position;
      EmitVertex();
      {{gl_Position = gl_in[0].gl_Position;|}}
      EmitVertex();
    })"),
                     "at effect 2"));
}

TEST(Geometry, EffectsKeepTheirOrder) {
  EXPECT_TRUE(differ(glsl("geom",
                          "layout(points) in; layout(points, max_vertices = 1) out;"
                          "void main() { {{EmitVertex(); EndPrimitive();|EndPrimitive(); EmitVertex();}} }"),
                     "OpEmitVertex in the original and OpEndPrimitive"));
}

TEST(TessellationControl, OutputsAreSharedByThePatch) {
  EXPECT_TRUE(differ(glsl("tesc", R"(
    layout(vertices = 3) out;
    layout(location = 0) in float x[];
    layout(location = 0) out float y[];
    void main() {
      y[gl_InvocationID] = x[gl_InvocationID];
      {{barrier();|}}
      gl_TessLevelOuter[gl_InvocationID] = y[2 - gl_InvocationID];
    })"),
                     "races"));
}

TEST(Mesh, CountsAndOutputsAreCompared) {
  const auto mesh = [](const std::string& count, const std::string& index) {
    return glsl("mesh", R"(
      #extension GL_EXT_mesh_shader : require
      layout(local_size_x = 3) in;
      layout(points, max_vertices = 3, max_primitives = 3) out;
      void main() {
        uint i = gl_LocalInvocationIndex;
        SetMeshOutputsEXT(3, )" +
                            count + "); gl_PrimitivePointIndicesEXT[i] = " + index + "; }");
  };
  EXPECT_TRUE(agree(mesh("3", "{{i|i % 3}}")));
  EXPECT_TRUE(differ(mesh("3", "{{i|i % 2}}"), "PrimitivePointIndicesEXT"));
  EXPECT_TRUE(differ(mesh("{{3|2}}", "i"), "operand 1 at effect 1"));
}

TEST(RayTracing, TraceReadsAndWritesThePayload) {
  const auto around_trace = [](const std::string& before, const std::string& after) {
    return glsl("rgen", R"(
      #extension GL_EXT_ray_tracing : require
      layout(binding = 0) uniform accelerationStructureEXT scene;
      layout(binding = 1) buffer B { float result[]; };
      layout(location = 0) rayPayloadEXT float payload;
      void main() { )" + before +
                            "traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0);" +
                            "result[gl_LaunchIDEXT.x] = " + after + "; }");
  };
  EXPECT_TRUE(agree(around_trace("{{|payload = 1;}}", "payload")));
  EXPECT_TRUE(differ(around_trace("{{payload = 1;|}}", "payload")));
  EXPECT_TRUE(differ(around_trace("payload = 1;", "{{payload|1}}")));
}

TEST(RayTracing, IncomingPayloadIsLiveAtTheEnd) {
  EXPECT_TRUE(differ(glsl("rmiss",
                          "#extension GL_EXT_ray_tracing : require\n"
                          "layout(location = 0) rayPayloadInEXT float payload;"
                          "void main() { {{payload += 1;|}} }")));
}

TEST(RayQuery, ChangesAsItProceeds) {
  const std::string declarations =
      "#extension GL_EXT_ray_query : require\n"
      "layout(binding = 4) uniform accelerationStructureEXT scene;";
  const std::string start =
      "rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 255, vec3(f[i]), 0, vec3(1), 9);"
      "rayQueryProceedEXT(q); float t = rayQueryGetIntersectionTEXT(q, true);";
  const std::string end = "out_f[i] = {{rayQueryGetIntersectionTEXT(q, true)|t}};";
  EXPECT_TRUE(agree(compute(start + end, declarations)));
  EXPECT_TRUE(differ(compute(start + "rayQueryProceedEXT(q);" + end, declarations)));
}

TEST(Specialization, IsVariedUnlessItIsHeld) {
  Pair frozen = compute("out_u[i] = n;", "{{layout(constant_id = 3)|}} const uint n = 7;");
  EXPECT_TRUE(differ(frozen, "specialization constants 3="));
  frozen.options.default_specs = true;
  EXPECT_TRUE(agree(frozen));
  frozen.options.specs = {{3, "8"}};
  EXPECT_TRUE(differ(frozen, "is 8 in the original and 7"));
  frozen.options.specs = {{3, "1.5"}};
  EXPECT_TRUE(have_no_verdict(frozen, "\"1.5\" is no value"));
}

TEST(Specialization, SizesArraysAndWorkgroups) {
  EXPECT_TRUE(differ(compute("uint a[{{n + 1|3}}]; for (uint k = 0; k <= n; ++k) a[k] = k; out_u[i] = a[n];",
                             "layout(constant_id = 0) const uint n = 2;"),
                     "out of range"));
  EXPECT_TRUE(differ(compute("out_u[i] = 1;", "{{layout(local_size_y_id = 0) in;|}}"), "the workgroup is"));
}

TEST(Specialization, KeepsItsDefault) {
  EXPECT_TRUE(differ(compute("out_f[i] = x;", "layout(constant_id = 0) const float x = {{1|2}};")));
}

}  // namespace
}  // namespace hone::check::testing
