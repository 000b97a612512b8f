// Branches, calls, barriers and the ways in which an invocation ends.
#include <algorithm>
#include <utility>

#include "check/ops/ops.h"
#include "check/run/machine.h"

namespace hone::check {
namespace {

void branch_conditional(Machine& machine, const Instruction& in) {
  const Cell* conditions = machine.row(in[0]);
  for (const Lane lane : machine.active) {
    machine.require_defined(conditions[lane], lane, in);
    machine.route(lane, in[conditions[lane].bits != 0 ? 1 : 2].word);
  }
  machine.reconverge();
}

uint32_t case_target(const Instruction& in, uint64_t selector) {
  const uint64_t mask = low_bits(in[0].width());
  uint64_t literal = 0;
  unsigned shift = 0;
  for (const Operand& operand : std::span(in.operands).subspan(2)) {
    if (operand.is_literal) {
      literal |= uint64_t{operand.word} << std::exchange(shift, 32);
    } else if ((literal & mask) == selector) {
      return operand.word;
    } else {
      literal = shift = 0;
    }
  }
  return in[1].word;
}

void branch_by_case(Machine& machine, const Instruction& in) {
  const Cell* selectors = machine.row(in[0]);
  for (const Lane lane : machine.active) {
    machine.require_defined(selectors[lane], lane, in);
    machine.route(lane, case_target(in, selectors[lane].bits));
  }
  machine.reconverge();
}

void pass_by_value(Machine& machine, const Instruction& in, const Operand& parameter, Address copy) {
  machine.charge(parameter.pointee->cells * machine.active.size());
  for (const Lane lane : machine.active) {
    const Cell pointer = std::exchange(machine.at(parameter, 0, lane), {copy});
    if (!machine.require_defined(pointer, lane, in)) continue;
    for (const Leaf& leaf : parameter.pointee->leaves()) {
      machine.store(lane, copy + leaf.offset, leaf.scalar, machine.load(lane, pointer.bits + leaf.offset, leaf.scalar));
    }
  }
}

void call(Machine& machine, const Instruction& in) {
  const Function& callee = machine.program().translated(in[0].word);
  if (callee.blocks.empty()) return call_import(machine, in);
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    const Operand& parameter = callee.parameters[i];
    machine.charge(parameter.cells * machine.active.size() / 8);
    for (uint32_t component = 0; component < parameter.cells; ++component) {
      for (const Lane lane : machine.active)
        machine.at(parameter, component, lane) = machine.at(in[i + 1], component, lane);
    }
    if (callee.copies[i] != 0) pass_by_value(machine, in, parameter, callee.copies[i]);
  }
  machine.call(callee, in);
}

void demote(Machine& machine, const Instruction& /*in*/) {
  for (const Lane lane : machine.active) machine.discard(lane);
}

// OpKill may also demote, but nothing can rely on that.
void kill(Machine& machine, const Instruction& in) {
  demote(machine, in);
  machine.end_invocations();
}

void end_with_effect(Machine& machine, const Instruction& in) {
  for (const Lane lane : machine.active) {
    machine.record_effect(lane, static_cast<uint64_t>(in.op));
    for (const Operand& operand : in.operands) {
      if (is_integer(operand.scalar()) && !operand.type->is_pointer()) {
        machine.record_operand(lane, operand.scalar(), machine.at(operand, 0, lane));
      }
    }
  }
  machine.end_invocations();
}

void unreachable(Machine& machine, const Instruction& in) {
  for (const Lane lane : machine.active) machine.fault(lane, in, "is reached");
  machine.end_invocations();
}

void assume(Machine& machine, const Instruction& in) {
  for (const Lane lane : machine.active) {
    const Cell condition = machine.at(in[0], 0, lane);
    if (machine.require_defined(condition, lane, in) && condition.bits == 0) machine.fault(lane, in, "does not hold");
  }
}

// In lockstep the lanes have arrived together already. What is left is to order their accesses.
void barrier(Machine& machine, const Instruction& in) {
  if (Scope(machine.at(in[0], 0, machine.active[0]).bits) != Scope::Subgroup) {
    return machine.shared_memory().synchronize_workgroup();
  }
  unsigned previous = max_lanes;
  for (const Lane lane : machine.active) {
    const unsigned subgroup = lane / subgroup_size;
    if (std::exchange(previous, subgroup) != subgroup) machine.shared_memory().synchronize_subgroup(subgroup);
  }
}

void is_helper(Machine& machine, const Instruction& in) {
  for (const Lane lane : machine.active) machine.at(in.result, 0, lane) = {machine.is_helper(lane) ? 1U : 0U};
}

}  // namespace

Action control_action(Op op) {
  switch (op) {
    case Op::Branch: return [](Machine& machine, const Instruction& in) { machine.jump(in[0].word); };
    case Op::BranchConditional: return branch_conditional;
    case Op::Switch: return branch_by_case;
    case Op::FunctionCall: return call;
    case Op::Return:
    case Op::ReturnValue: return [](Machine& machine, const Instruction& in) { machine.return_from_call(in[0]); };
    case Op::Kill:
    case Op::TerminateInvocation: return kill;
    case Op::DemoteToHelperInvocation: return demote;
    case Op::IsHelperInvocationEXT: return is_helper;
    case Op::IgnoreIntersectionKHR:
    case Op::TerminateRayKHR:
    case Op::EmitMeshTasksEXT:
    case Op::AbortKHR: return end_with_effect;
    case Op::Unreachable: return unreachable;
    case Op::AssumeTrueKHR: return assume;
    case Op::ControlBarrier:
    case Op::ControlBarrierWaitINTEL: return barrier;
    default: return nullptr;
  }
}

}  // namespace hone::check
