#include "grammar/grammar.h"

#include <algorithm>
#include <array>
#include <iterator>

namespace hone {
namespace tables {

struct Run {
  uint16_t start;
  uint8_t size;
};

#include "grammar/generated/tables.inc"

const Word core_op_limit = std::size(core_ops);

}  // namespace tables

std::optional<Op> flattened_op(ExtendedSet set, Word number) {
  std::span<const uint16_t> ops;
  if (set == ExtendedSet::Glsl) ops = tables::glsl_ops;
  if (set == ExtendedSet::Cl) ops = tables::cl_ops;
  if (number >= ops.size() || ops[number] == 0) return std::nullopt;
  return static_cast<Op>(ops[number]);
}

std::optional<Layout> extended_layout(ExtendedSet set, Word number) {
  static constexpr std::array<OperandSpec, 1> only_ids = {{{OperandKind::IdRef, Quantifier::Any}}};
  std::span<const tables::Run> runs;
  switch (set) {
    case ExtendedSet::OpenClDebugInfo: runs = tables::opencl_debug_info_layouts; break;
    case ExtendedSet::DebugInfo: runs = tables::debug_info_layouts; break;
    case ExtendedSet::Glsl:
    case ExtendedSet::Cl: return std::nullopt;
    default: return only_ids;
  }
  if (number >= runs.size()) return std::nullopt;
  return Layout(tables::layout_rows + runs[number].start, runs[number].size);
}

ExtendedSet extended_set_named(std::string_view name) {
  if (name == "GLSL.std.450") return ExtendedSet::Glsl;
  if (name == "OpenCL.std") return ExtendedSet::Cl;
  if (name == "OpenCL.DebugInfo.100") return ExtendedSet::OpenClDebugInfo;
  if (name == "DebugInfo") return ExtendedSet::DebugInfo;
  if (name.starts_with("NonSemantic.Shader.DebugInfo.")) return ExtendedSet::ShaderDebugInfo;
  return name.starts_with("NonSemantic.") ? ExtendedSet::NonSemantic : ExtendedSet::Unknown;
}

std::span<const Enumerant> enumerants(OperandKind kind) {
  const KindInfo& row = tables::kind_infos[static_cast<unsigned>(kind)];
  return {tables::enumerant_rows + row.enumerant_start, row.enumerant_count};
}

const Enumerant* find_enumerant(OperandKind kind, Word value) {
  const std::span<const Enumerant> all = enumerants(kind);
  // The common enumerants are numbered from zero with hardly a gap.
  for (Word gaps = 0; gaps < 2; ++gaps) {
    if (value - gaps < all.size() && all[value - gaps].value == value) return &all[value - gaps];
  }
  const auto found = std::partition_point(all.begin(), all.end(), [&](const Enumerant& e) { return e.value < value; });
  return found != all.end() && found->value == value ? &*found : nullptr;
}

std::string_view name(Op op) { return tables::name_letters + info(op).name; }
std::string_view name(const Enumerant& enumerant) { return tables::name_letters + enumerant.name; }
std::string_view name(OperandKind kind) {
  return tables::name_letters + tables::kind_infos[static_cast<unsigned>(kind)].name;
}

}  // namespace hone
