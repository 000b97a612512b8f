// Pipelines from GLSL, and what `optimize_pipeline` makes of them.
#pragma once

#include <algorithm>
#include <map>
#include <spirv-tools/libspirv.hpp>

#include "check/load/module.h"
#include "check/pairs.h"
#include "hone/pipeline.h"

namespace hone::check::testing {

using Stages = std::vector<Binary>;

/// In `source`, @N stands for layout(location = N).
inline Binary stage(const std::string& extension, std::string source) {
  for (size_t at = source.find('@'); at != std::string::npos; at = source.find('@')) {
    const size_t digits = source.find(' ', at) - at - 1;
    source.replace(at, digits + 1, "layout(location = " + source.substr(at + 1, digits) + ")");
  }
  return compile_glsl(extension, source);
}

/// With the attributes vec4 `p`, which is the position, and `q`.
inline Binary vertex_with(const std::string& declarations, const std::string& body) {
  return stage("vert", declarations + "\n@0 in vec4 p; @1 in vec4 q; void main() { gl_Position = p; " + body + " }");
}

inline Binary fragment_with(const std::string& declarations, const std::string& color) {
  return stage("frag", declarations + "\n@0 out vec4 color; void main() { color = " + color + "; }");
}

inline std::vector<std::span<const uint32_t>> views_of(const Stages& stages) { return {stages.begin(), stages.end()}; }

inline Stages words_of(const PipelineResult& result) {
  Stages stages;
  for (const StageResult& one : result.stages) stages.push_back(one.words);
  return stages;
}

inline Report compare_stages(const Stages& original, const Stages& optimized) {
  return compare_pipelines(views_of(original), views_of(optimized), {.min_runs = 6, .max_runs = 24});
}

/// Throws unless the outputs are valid, fit each other, and compute what the inputs do.
inline PipelineResult linked(const Stages& stages, const PipelineOptions& options = {}) {
  PipelineResult result = optimize_pipeline(views_of(stages), options);
  if (!result.ok()) throw std::runtime_error(result.error);
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { complaint = text; });
  for (const StageResult& one : result.stages) {
    if (!tools.Validate(one.words)) throw std::runtime_error("an output is invalid: " + complaint);
  }
  const Stages outputs = words_of(result);
  const PipelineResult again = optimize_pipeline(views_of(outputs));
  if (!again.ok()) throw std::runtime_error("the outputs do not fit: " + again.error);
  const Report report = compare_stages(stages, outputs);
  if (report.verdict != Verdict::Same) throw std::runtime_error(report.message);
  return result;
}

/// The variables with a location, as in "0:3 0.3:1 1:[2] 4:{}": the location and component, and then the number of
/// lanes, in brackets for an array. A struct or matrix has braces.
inline std::string layout_of(const Result& result, StorageClass storage) {
  const Module module(result.words);
  std::map<std::pair<Word, Word>, std::string> rows;
  for (Id id = 1; id < module.first_function(); ++id) {
    const std::optional<Word> location = module.decoration(id, Decoration::Location);
    if (module[id].op != Op::Variable || StorageClass(module[id][0]) != storage || !location) continue;
    const Statement& whole = module[module[module[id].type][1]];
    const bool is_array = whole.op == Op::TypeArray;
    const Statement& type = is_array ? module[whole[0]] : whole;
    const bool is_scalar = type.op == Op::TypeFloat || type.op == Op::TypeInt;
    const std::string lanes = is_scalar ? "1" : type.op == Op::TypeVector ? std::to_string(type[1]) : "{}";
    rows[{*location, module.decoration(id, Decoration::Component).value_or(0)}] = is_array ? '[' + lanes + ']' : lanes;
  }
  std::string text;
  for (const auto& [place, shape] : rows) {
    text.append(text.empty() ? "" : " ").append(std::to_string(place.first));
    if (place.second != 0) text.append(".").append(std::to_string(place.second));
    text.append(":").append(shape);
  }
  return text;
}

inline std::string outputs_of(const Result& result) { return layout_of(result, StorageClass::Output); }
inline std::string inputs_of(const Result& result) { return layout_of(result, StorageClass::Input); }

inline bool has_op(const Result& result, Op op) {
  const Module module(result.words);
  for (Id id = 1; id < module.size(); ++id) {
    if (module[id].op == op) return true;
  }
  return false;
}

/// Five stages that draw without attributes. At each boundary something is unread, constant, or there twice.
inline const Stages& five_stages() {
  static const Stages stages = {
      stage("vert", R"(@0 out vec4 a; @1 out vec2 unread; @2 out float gain; @3 out vec2 at; @4 out vec2 twin;
        void main() {
          int corner = gl_VertexIndex % 3;
          at = vec2(corner == 1 ? 0.9 : -0.9, corner == 2 ? 0.9 : -0.9);
          twin = at.yx; unread = sin(at); gain = 0.5; a = vec4(at * at.x, exp(at));
        })"),
      stage("tesc", R"(layout(vertices = 3) out;
        @0 in vec4 a[]; @1 in vec2 unread[]; @2 in float gain[]; @3 in vec2 at[]; @4 in vec2 twin[];
        @0 out vec4 b[]; @1 out vec2 unread2[]; @2 patch out float gain2; @3 out vec2 at2[]; @4 out vec2 shared_sum[];
        void main() {
          #define I gl_InvocationID
          unread2[I] = unread[I]; at2[I] = at[I]; shared_sum[I] = vec2(twin[I].x + 1.0, a[I].w);
          barrier();
          b[I] = a[I] + shared_sum[(I + 1) % 3].x;
          if (I != 0) return;
          gain2 = gain[0]; gl_TessLevelInner[0] = 2.0;
          for (int i = 0; i < 3; ++i) gl_TessLevelOuter[i] = 2.0;
        })"),
      stage("tese", R"(layout(triangles) in;
        @0 in vec4 b[]; @1 in vec2 unread2[]; @2 patch in float gain2; @3 in vec2 at2[];
        @0 out Data { vec4 c; vec2 unread3; float gain3; } data;
        #define MIX(v) (v[0] * gl_TessCoord.x + v[1] * gl_TessCoord.y + v[2] * gl_TessCoord.z)
        void main() {
          gl_Position = vec4(MIX(at2), 0, 1); data.c = MIX(b); data.unread3 = MIX(unread2); data.gain3 = gain2;
        })"),
      stage("geom", R"(layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        @0 in Data { vec4 c; vec2 unread3; float gain3; } data[];
        @0 out vec4 d; @1 out vec2 unread4; @5 out float gain4; @6 out float z;
        void main() {
          for (int i = 0; i < 3; ++i) {
            gl_Position = gl_in[i].gl_Position; d = data[i].c; unread4 = data[i].unread3; gain4 = data[i].gain3;
            z = data[i].c.z * data[i].c.x;
            EmitVertex();
          }
        })"),
      fragment_with("@0 in vec4 d; @5 in float gain4; @6 in float z;", "vec4(d.x * gain4, d.z, z, 1)")};
  return stages;
}

}  // namespace hone::check::testing
