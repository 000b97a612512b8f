// Replaces the instructions of SPV_AMD_shader_ballot, SPV_AMD_gcn_shader and SPV_AMD_shader_trinary_minmax by
// standard ones, and drops the three extensions.
//
//   mid3(a, b, c)    =>    clamp(a, min(b, c), max(b, c))
#include "grammar/operand_walk.h"
#include "hone/hone.h"
#include "ir/constants.h"
#include "ir/preamble.h"
#include "ir/value_map.h"
#include "ir/walks.h"
#include "passes/features/amd_instructions.h"
#include "passes/features/conversions.h"

namespace hone {
namespace {

/// An operation on a group, the form that AMD gives it for divergent code, and the standard one for both.
struct GroupReduction {
  Op uniform;
  Op divergent;
  Op standard;
};

constexpr std::array<GroupReduction, 8> group_reductions = {{
    {Op::GroupIAdd, Op::GroupIAddNonUniformAMD, Op::GroupNonUniformIAdd},
    {Op::GroupFAdd, Op::GroupFAddNonUniformAMD, Op::GroupNonUniformFAdd},
    {Op::GroupFMin, Op::GroupFMinNonUniformAMD, Op::GroupNonUniformFMin},
    {Op::GroupUMin, Op::GroupUMinNonUniformAMD, Op::GroupNonUniformUMin},
    {Op::GroupSMin, Op::GroupSMinNonUniformAMD, Op::GroupNonUniformSMin},
    {Op::GroupFMax, Op::GroupFMaxNonUniformAMD, Op::GroupNonUniformFMax},
    {Op::GroupUMax, Op::GroupUMaxNonUniformAMD, Op::GroupNonUniformUMax},
    {Op::GroupSMax, Op::GroupSMaxNonUniformAMD, Op::GroupNonUniformSMax},
}};

/// Returns whether an instruction of the Groups capability is left.
bool replace_group_operation(Function& function, Value value) {
  Module& module = function.module();
  const Inst& inst = module[value];
  const auto row = std::ranges::find_if(
      group_reductions, [&](const GroupReduction& r) { return inst.op == r.uniform || inst.op == r.divergent; });
  const bool is_reduction = row != group_reductions.end();
  if (!is_reduction && inst.op != Op::GroupAll && inst.op != Op::GroupAny) return inst.op == Op::GroupBroadcast;
  if (integer_value(module, module.operand(value, 0)) != static_cast<Word>(spv::Scope::Subgroup)) return true;
  use_subgroups(module,
                is_reduction ? spv::Capability::GroupNonUniformArithmetic : spv::Capability::GroupNonUniformVote);
  const Op vote = inst.op == Op::GroupAll ? Op::GroupNonUniformAll : Op::GroupNonUniformAny;
  function.rewrite(value, is_reduction ? row->standard : vote, inst.ids(), inst.literals());
  return false;
}

bool names_amd_extension(const Inst& inst) {
  if (inst.op != Op::Extension && inst.op != Op::ExtInstImport) return false;
  const std::string text = decode_string(inst.literals());
  return text == amd_ballot || text == amd_gcn || text == amd_trinary;
}

void drop_amd_declarations(Module& module, bool with_groups) {
  ValueSet is_named(module);
  const auto note_operands = [&](Value value) {
    for (const Value operand : module.operands(value)) is_named.insert(operand);
  };
  for_each_instruction(module, [&](Function& /*function*/, Value value) { note_operands(value); });
  std::ranges::for_each(module.globals, note_operands);
  std::ranges::for_each(module.epilogue, note_operands);
  for (const Value value : module.preamble) {
    const Inst& inst = module[value];
    const bool is_groups = inst.op == Op::Capability && inst.literal_as<spv::Capability>(0) == spv::Capability::Groups;
    const bool serves_groups = is_groups || (inst.op == Op::Extension && decode_string(inst.literals()) == amd_ballot);
    if (serves_groups ? with_groups : names_amd_extension(inst) && !is_named.contains(value))
      module.erase_global(value);
  }
  module.sweep_globals();
}

}  // namespace

void replace_amd_extensions(Module& module, const Request& request) {
  if (std::ranges::none_of(module.preamble, [&](Value value) { return names_amd_extension(module[value]); })) return;
  // In Vulkan, the ballot extension is what allows the Groups capability.
  const bool has_groups = module.has(Feature::Structured) && has_extension(module, amd_ballot);
  bool needs_groups = false;
  for_each_instruction(module, [&](Function& function, Value value) {
    if (has_groups) needs_groups |= replace_group_operation(function, value);
    if (module.op(value) != Op::ExtInst) return;
    if (const Value replacement = expand_amd_instruction(function, value)) function.replace(value, replacement);
  });
  if (needs_groups)
    request.result.warnings.emplace_back(
        "SPV_AMD_shader_ballot stays, for a group operation that has no standard form");
  drop_amd_declarations(module, has_groups && !needs_groups);
}

}  // namespace hone
