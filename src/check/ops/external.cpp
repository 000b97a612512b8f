// Instructions whose meaning lies outside the module, and those that the interpreter does not model.
//
// Their results are drawn from a digest of their operands. Those that act on the outside are also recorded, in order
// and with their operands, and overwrite what they were given pointers to.
#include <algorithm>
#include <string_view>

#include "check/ops/digest.h"
#include "check/ops/ops.h"
#include "grammar/operand_walk.h"

namespace hone::check {
namespace {

uint64_t hash_of(std::span<const Word> words) {
  uint64_t hashed = 0;
  for (const Word word : words) hashed = hash(hashed, word);
  return hashed;
}

bool is_stateful(const Type& type) {
  return type.op == Op::TypeRayQueryKHR || type.op == Op::TypeHitObjectNV || type.op == Op::TypeHitObjectEXT;
}

bool starts_afresh(Op op) {
  return op == Op::RayQueryInitializeKHR || name(op).starts_with("HitObjectRecord") ||
         name(op).starts_with("HitObjectTrace");
}

bool is_interpolation(Op op) { return name(op).starts_with("GlslInterpolateAt"); }

/// Calls `visit(scalar, cell)` for all that the instruction can see through an operand.
template <class Visit>
void for_each_visible(Machine& machine, const Operand& operand, Lane lane, Visit visit) {
  const Statement& definition = machine.program().module()[operand.word];
  if (operand.is_literal) return visit(Scalar::I32, Cell{operand.word});
  if (definition.op == Op::String || definition.op == Op::ExtInstImport)
    return visit(Scalar::Handle, Cell{hash_of(definition.words)});

  const Cell first = machine.at(operand, 0, lane);
  if (operand.type->is_pointer() && first.defined() && !is_external(first.bits)) {
    // The address is the module's own affair, so the contents stand for it.
    machine.charge(operand.pointee->cells);
    for (const Leaf& leaf : operand.pointee->leaves())
      visit(leaf.scalar, machine.load(lane, first.bits + leaf.offset, leaf.scalar));
    return;
  }
  size_t component = 0;
  for (const Leaf& leaf : operand.type->leaves()) visit(leaf.scalar, machine.at(operand, component++, lane));
}

void overwrite_pointees(Machine& machine, const Instruction& in, Lane lane, const Digest& digest) {
  for (size_t i = 0; i < in.operands.size(); ++i) {
    const Operand& operand = in[i];
    const Cell pointer = machine.at(operand, 0, lane);
    if (!operand.type->is_pointer() || !pointer.defined() || !is_private(pointer.bits)) continue;
    if (operand.type->storage == StorageClass::Input || is_stateful(*operand.pointee)) continue;
    for (const Leaf& leaf : operand.pointee->leaves()) {
      machine.store(lane, pointer.bits + leaf.offset, leaf.scalar, digest.draw(hash(i, leaf.offset), leaf.scalar));
    }
  }
}

void run_external(Machine& machine, const Instruction& in, uint64_t kind, bool is_effect) {
  const bool is_query = in.result.cells != 0 && in.op != Op::RayQueryProceedKHR;
  machine.charge(4 * in.operands.size() * machine.active.size());
  for (const Lane lane : machine.active) {
    // What an effect gives back is new each time. It does not depend on the operands, which are compared anyway and
    // may well be undefined, as a payload is before a trace.
    Digest digest(machine, in, lane, is_effect ? hash(kind, lane, machine.effect_count(lane)) : kind);
    if (is_effect) machine.record_effect(lane, kind);
    std::optional<Address> object;
    uint64_t role = 0;
    for (const Operand& operand : in.operands) {
      if (operand.type->is_pointer() && is_stateful(*operand.pointee)) {
        const Cell pointer = machine.at(operand, 0, lane);
        if (!machine.require_defined(pointer, lane, in)) continue;
        if (object || !starts_afresh(in.op)) digest.resume(pointer.bits);
        if (!object) object = pointer.bits;
        continue;
      }
      for_each_visible(machine, operand, lane, [&](Scalar scalar, Cell cell) {
        is_effect ? machine.record_operand(lane, scalar, cell) : digest.add(++role, scalar, cell);
      });
    }
    if (in.op == Op::ReportIntersectionKHR) machine.record_outputs(lane);
    digest.draw_result();
    if (object && !is_query) digest.save(*object);
    if (is_effect) overwrite_pointees(machine, in, lane, digest);
  }
}

void external(Machine& machine, const Instruction& in) {
  run_external(machine, in, static_cast<uint64_t>(in.op), is_recorded_effect(in));
}

void emit_vertex(Machine& machine, const Instruction& in) {
  external(machine, in);
  for (const Lane lane : machine.active) {
    machine.record_outputs(lane);
    for (const Port& port : machine.launch().outputs) machine.store(lane, port.address, port.scalar, undefined_cell);
  }
}

void read_clock(Machine& machine, const Instruction& in) {
  for (uint32_t i = 0; i < in.result.cells; ++i) {
    for (const Lane lane : machine.active) machine.at(in.result, i, lane) = {0, State::Unsettled};
  }
}

// The components are independent, so it does not matter whether a vector is interpolated whole or in parts.
// Before legalization the operand may be the input's value, in place of its address.
void interpolate(Machine& machine, const Instruction& in) {
  const bool takes_pointer = in[0].type->is_pointer();
  for (const Lane lane : machine.active) {
    const Cell pointer = machine.at(in[0], 0, lane);
    if (takes_pointer && !machine.require_defined(pointer, lane, in)) continue;
    size_t component = 0;
    for (const Leaf& leaf : (takes_pointer ? in[0].pointee : in[0].type)->leaves()) {
      Digest digest(machine, in, lane, static_cast<uint64_t>(in.op));
      const Address input = pointer.bits + leaf.offset;
      const Cell centre = takes_pointer ? machine.load(lane, input, leaf.scalar) : machine.at(in[0], component, lane);
      digest.add(0, leaf.scalar, centre);
      digest.add(1, in[1]);
      const bool is_even = takes_pointer && machine.is_even(lane, input);
      machine.at(in.result, component++, lane) = is_even ? centre : digest.draw(0, leaf.scalar);
    }
  }
}

}  // namespace

bool is_recorded_effect(const Instruction& in) {
  switch (in.op) {
    case Op::Kill:
    case Op::TerminateInvocation:
    case Op::DemoteToHelperInvocation:
    case Op::IgnoreIntersectionKHR:
    case Op::TerminateRayKHR:
    case Op::EmitMeshTasksEXT:
    case Op::AbortKHR:
    case Op::ReportIntersectionKHR:
    case Op::ClPrintf:
    case Op::ReadPipe:
    case Op::WritePipe:
    case Op::EnqueueKernel:
    case Op::GroupAsyncCopy:
    case Op::FunctionPointerCallINTEL:
    case Op::AsmCallINTEL: return true;
    default: break;
  }
  const bool is_external = in.action == external || in.action == emit_vertex;
  return is_external && in.result.cells == 0 && !name(in.op).starts_with("RayQuery");
}

void call_import(Machine& machine, const Instruction& in) {
  const Module& module = machine.program().module();
  const Word control = module[in[0].word][0];
  const bool is_pure = has_bit(control, FunctionControl::Pure) || has_bit(control, FunctionControl::Const);
  uint64_t kind = 0;
  for (const char letter : module.linkage(in[0].word).value_or(Linkage{}).name)
    kind = hash(kind, static_cast<unsigned char>(letter));
  run_external(machine, in, kind, !is_pure);
}

Action external_action(Op op) {
  if (op == Op::EmitVertex || op == Op::EmitStreamVertex) return emit_vertex;
  if (op == Op::ReadClockKHR) return read_clock;
  return is_interpolation(op) ? interpolate : external;
}

}  // namespace hone::check
