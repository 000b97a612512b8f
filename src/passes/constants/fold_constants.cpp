// Evaluates a pure instruction whose operands are constants.
//
//   Dot (1.0, 2.0) (3.0, 4.0)  =>  11.0
//
// The result is the same on every host, and is one that a device could give under the module's modes.
#include "passes/constants/fold_constants.h"
#include "ir/constants.h"
#include "passes/constants/operation.h"

namespace hone {
namespace {

/// OpenCL.std's exact functions go by the opcodes that mean the same wherever those are defined.
Op common_opcode(Op op) {
  switch (op) {
    case Op::ClFabs: return Op::GlslFAbs;
    case Op::ClFloor: return Op::GlslFloor;
    case Op::ClCeil: return Op::GlslCeil;
    case Op::ClTrunc: return Op::GlslTrunc;
    case Op::ClRint: return Op::GlslRoundEven;
    case Op::ClFmin: return Op::GlslNMin;
    case Op::ClFmax: return Op::GlslNMax;
    case Op::ClFclamp: return Op::GlslNClamp;
    case Op::ClSqrt: return Op::GlslSqrt;
    case Op::ClFma: return Op::FmaKHR;
    case Op::ClSAbs: return Op::GlslSAbs;
    case Op::ClSMin: return Op::GlslSMin;
    case Op::ClSMax: return Op::GlslSMax;
    case Op::ClSClamp: return Op::GlslSClamp;
    case Op::ClUMin: return Op::GlslUMin;
    case Op::ClUMax: return Op::GlslUMax;
    case Op::ClUClamp: return Op::GlslUClamp;
    case Op::ClPopcount: return Op::BitCount;
    default: return op;
  }
}

bool gives_pair(Op op) {
  return op == Op::IAddCarry || op == Op::ISubBorrow || op == Op::UMulExtended || op == Op::SMulExtended ||
         op == Op::GlslModfStruct || op == Op::GlslFrexpStruct;
}

bool evaluate_operation(ConstantOperation& operation) {
  const auto& operands = operation.operands;
  if (operation.op == Op::Select) {
    return operation.for_each_component([&](uint32_t i) { return operands[operands[0][i].bits != 0 ? 1 : 2][i].bits; });
  }
  if (evaluate_conversion(operation)) return true;
  if (operands[0].is_float) return evaluate_floats(operation) || evaluate_geometry(operation);
  return evaluate_integers(operation) || evaluate_wide_integers(operation);
}

Value fold_to_pair(Module& module, ConstantOperation& operation, Type type) {
  const Inst& pair = module[type];
  if (pair.op != Op::TypeStruct || pair.ids().size() != 2) return {};
  if (!take_shape(operation.result, module, pair.id(0)) || !take_shape(operation.second, module, pair.id(1))) return {};
  if (!evaluate_operation(operation)) return {};
  return module.intern(
      Op::ConstantComposite, type,
      {make_constant(module, pair.id(0), operation.result), make_constant(module, pair.id(1), operation.second)});
}

}  // namespace

Value fold_constants(Module& module, Value value) {
  const Inst& inst = module[value];
  const std::span<const Value> operands = module.operands(inst);
  if (operands.empty() || operands.size() > ConstantOperation::max_operands) return {};

  ConstantOperation operation{module, value, common_opcode(inst.op), operands.size()};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!read_numbers(operation.operands[i], module, operands[i])) return {};
  }
  if (gives_pair(inst.op)) return fold_to_pair(module, operation, inst.type);
  if (!take_shape(operation.result, module, inst.type) || !evaluate_operation(operation)) return {};
  return make_constant(module, inst.type, operation.result);
}

}  // namespace hone
