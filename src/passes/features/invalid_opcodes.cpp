// Replaces the instructions that the module's stage does not allow, with a warning for each.
//
//   in a vertex shader:  x = DPdx(y)    =>    x = 0xDEADBEEF
//
// Source that several stages share can hold them on paths that this stage never takes.
#include "grammar/operand_walk.h"
#include "hone/hone.h"
#include "ir/constants.h"
#include "ir/preamble.h"
#include "ir/source_line.h"
#include "ir/types.h"
#include "ir/walks.h"
#include "passes/features/conversions.h"

namespace hone {
namespace {

bool needs_derivatives(Op op) {
  switch (op) {
    case Op::ImageSampleImplicitLod:
    case Op::ImageSampleDrefImplicitLod:
    case Op::ImageSampleProjImplicitLod:
    case Op::ImageSampleProjDrefImplicitLod:
    case Op::ImageSparseSampleImplicitLod:
    case Op::ImageSparseSampleDrefImplicitLod:
    case Op::ImageQueryLod: return true;
    default: return op >= Op::DPdx && op <= Op::FwidthCoarse;
  }
}

std::optional<spv::ExecutionModel> common_stage(const Module& module) {
  std::optional<spv::ExecutionModel> stage;
  for (const Value value : module.preamble) {
    if (module.op(value) != Op::EntryPoint) continue;
    const auto own = module[value].literal_as<spv::ExecutionModel>(0);
    if (stage.value_or(own) != own) return std::nullopt;
    stage = own;
  }
  return stage;
}

bool has_derivative_groups(const Module& module) {
  return std::ranges::any_of(module.preamble, [&](Value value) {
    if (module.op(value) != Op::ExecutionMode) return false;
    const auto mode = module[value].literal_as<spv::ExecutionMode>(0);
    return mode == spv::ExecutionMode::DerivativeGroupQuadsKHR || mode == spv::ExecutionMode::DerivativeGroupLinearKHR;
  });
}

bool has_workgroups(spv::ExecutionModel stage) {
  using enum spv::ExecutionModel;
  return stage == TessellationControl || stage == GLCompute || stage == TaskNV || stage == MeshNV || stage == TaskEXT ||
         stage == MeshEXT;
}

/// A value that stands out in a debugger, or zeros for the struct of a sparse sample.
Value conspicuous_constant(Module& module, Type type) {
  const Value splat = splat_constant(module, type, 0xDEADBEEFDEADBEEF);
  return splat ? splat : module.intern(Op::ConstantNull, type);
}

std::string source_place(const Module& module, Value value) {
  const std::optional<SourceLine> place = source_line(module, value);
  return place ? place->text() + ": " : "";
}

}  // namespace

void replace_invalid_opcodes(Module& module, const Request& request) {
  const std::optional<spv::ExecutionModel> stage = common_stage(module);
  if (!stage || stage == spv::ExecutionModel::Kernel || has_capability(module, spv::Capability::Linkage)) return;
  const bool allows_derivatives = stage == spv::ExecutionModel::Fragment || has_derivative_groups(module);
  const bool allows_barriers = has_workgroups(*stage) || module.version >= spirv_version(1, 3);
  for_each_instruction(module, [&](Function& function, Value value) {
    const Op op = module.op(value);
    if (op == Op::ControlBarrier ? allows_barriers : allows_derivatives || !needs_derivatives(op)) return;
    request.result.warnings.push_back(source_place(module, value) + "Op" + std::string(name(op)) +
                                      " was removed, since the shader's stage does not allow it");
    if (const Type type = module.type(value)) function.redirect_uses(value, conspicuous_constant(module, type));
    function.erase(value);
  });
}

}  // namespace hone
