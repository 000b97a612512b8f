// What only shows when invocations run together: barriers, races, atomics, subgroups and quads.
#include "check/pairs.h"

namespace hone::check::testing {
namespace {

const char* const subgroups = "#extension GL_KHR_shader_subgroup_arithmetic : require\n";

TEST(Barrier, OrdersAReadAfterAWrite) {
  EXPECT_TRUE(differ(compute("s[i] = u[i]; {{barrier();|}} out_u[i] = s[3 - i];", "shared uint s[4];"), "races"));
}

TEST(Barrier, OrdersAWriteAfterARead) {
  EXPECT_TRUE(
      differ(compute("s[i] = u[i]; barrier(); out_u[i] = s[3 - i]; {{barrier();|}} s[i] += 1;", "shared uint s[4];"),
             "races"));
}

TEST(Barrier, MayGoIfItOrdersNothing) {
  EXPECT_TRUE(agree(compute("s[i] = u[i]; {{barrier();|}} out_u[i] = s[i];", "shared uint s[4];")));
}

TEST(Barrier, KeepsALoadFromBeingReused) {
  const std::string body = "s[i] = 1; uint x = s[i]; barrier(); s[3 - i] = u[i]; barrier(); out_u[i] = {{s[i]|x}};";
  EXPECT_TRUE(differ(compute(body, "shared uint s[4];")));
}

TEST(Race, InTheOriginalIsNotHeldAgainstAStoreThatIsForwarded) {
  EXPECT_TRUE(agree(compute("out_u[9] = i; out_u[i] = {{out_u[9]|i}};")));
}

TEST(Race, InTheOriginalStillLeavesOneInvocationToCompare) { EXPECT_TRUE(differ(compute("out_u[0] += i + {{1|2}};"))); }

TEST(Atomics, MayRunInAnotherOrder) {
  EXPECT_TRUE(agree(compute(R"(
    {{if (i < 2) out_u[i] = atomicAdd(out_u[9], 1); else out_u[i] = atomicAdd(out_u[9], 2);
     |if (i >= 2) out_u[i] = atomicAdd(out_u[9], 2); else out_u[i] = atomicAdd(out_u[9], 1);}})")));
}

TEST(Atomics, CountEvenIfTheirResultsAreUnused) {
  EXPECT_TRUE(differ(compute("atomicAdd(out_u[0], 1); {{atomicAdd(out_u[0], 1);|}}")));
}

TEST(Atomics, HaveResultsThatCount) { EXPECT_TRUE(differ(compute("out_u[i] = atomicMax(out_u[9], u[i]) {{| + 1}};"))); }

TEST(Subgroup, OperationMayNotMoveOutOfABranch) {
  EXPECT_TRUE(
      differ(compute("uint sum = subgroupAdd(u[i]); if (i < 2) out_u[i] = {{subgroupAdd(u[i])|sum}};", subgroups)));
}

TEST(Subgroup, OperationMayNotBeCopiedIntoBothArms) {
  const std::string body =
      "if (i < 2) { out_f[i] = 1; {{|out_u[i] = subgroupAdd(i);}} } else { {{|out_u[i] = subgroupAdd(i);}} }"
      "{{out_u[i] = subgroupAdd(i);|}}";
  EXPECT_TRUE(differ(compute(body, subgroups)));
}

TEST(Subgroup, MeetsAgainAfterALoopAndAfterACall) {
  const std::string function = "uint count(uint n) { for (uint k = 0; ; ++k) if (k == n) return k; }";
  EXPECT_TRUE(agree(compute("uint n = count(i); out_u[i] = {{subgroupAdd(n)|6}};", subgroups + function)));
}

TEST(Subgroup, DoesNotMeetInABreakBlock) {
  EXPECT_TRUE(
      agree(compute("for (uint k = 0; ; ++k) if (k == i) { out_u[i] = {{subgroupAdd(1u)|1}}; break; }", subgroups)));
}

TEST(Quad, DerivativeMayNotMoveIntoABranch) {
  EXPECT_TRUE(differ(fragment("float d = dFdx(uv.x); color = vec4(0); if (uv.y > 0.5) color.x = {{d|dFdx(uv.x)}};"),
                     "undefined"));
}

TEST(Quad, DerivativeMayMoveOutOfABranch) {
  EXPECT_TRUE(agree(fragment("float d = dFdx(uv.x); color = vec4(0); if (uv.y > 0.5) color.x = {{dFdx(uv.x)|d}};")));
}

TEST(Quad, LiesAlongTheScreensAxes) {
  EXPECT_TRUE(agree(fragment("color = {{vec4(dFdx(gl_FragCoord.xy), dFdy(gl_FragCoord.xy))|vec4(1, 0, 0, 1)}};")));
}

TEST(Quad, SampleMayNotMoveBelowAKill) {
  EXPECT_TRUE(
      differ(fragment("vec4 t = texture(image, uv); if (uv.x < 0.5) discard; color = {{t|texture(image, uv)}};")));
}

TEST(Quad, SampleMayMoveBelowADemotion) {
  EXPECT_TRUE(agree(fragment("vec4 t = texture(image, uv); if (uv.x < 0.5) demote; color = {{t|texture(image, uv)}};",
                             "#extension GL_EXT_demote_to_helper_invocation : require\n")));
}

TEST(Demotion, MutesLaterStores) {
  const std::string declarations =
      "#extension GL_EXT_demote_to_helper_invocation : require\n"
      "layout(binding = 1) buffer B { uint flag; };";
  EXPECT_TRUE(differ(fragment("{{flag = 5; demote;|demote; flag = 5;}}", declarations)));
}

TEST(CooperativeMatrix, MultipliesAsLoopsDo) {
  if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << "this glslang has no cooperative matrices";
  const auto against_loops = [](const std::string& layout_of_b) {
    return glsl("comp", R"(
      #extension GL_KHR_cooperative_matrix : require
      #extension GL_KHR_memory_scope_semantics : require
      layout(local_size_x = 32) in;
      layout(binding = 0) buffer In { float a[32]; float b[32]; };
      layout(binding = 1) buffer Out { float c[64]; };
      void with_matrices() {
        coopmat<float, gl_ScopeSubgroup, 8, 4, gl_MatrixUseA> left;
        coopmat<float, gl_ScopeSubgroup, 4, 8, gl_MatrixUseB> right;
        coopMatLoad(left, a, 0, 4, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(right, b, 0, 4, gl_CooperativeMatrixLayout)" +
                            layout_of_b + R"();
        coopMatStore(coopMatMulAdd(left, right, coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(1.0)) * 2.0,
                     c, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
      }
      void with_loops() {
        for (uint i = gl_LocalInvocationIndex; i < 64; i += 32) {
          float sum = 1;
          for (uint k = 0; k < 4; ++k) sum += a[i / 8 * 4 + k] * b[i % 8 * 4 + k];
          c[i] = sum * 2;
        }
      }
      void main() { {{with_matrices|with_loops}}(); })");
  };
  EXPECT_TRUE(agree(against_loops("ColumnMajor")));
  EXPECT_TRUE(differ(against_loops("RowMajor")));
}

}  // namespace
}  // namespace hone::check::testing
