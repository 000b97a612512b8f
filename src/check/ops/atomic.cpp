// Atomics.
//
// Which lane comes first is open, so the values that atomics return count only where one lane runs alone. What they
// leave in memory counts whenever they commute.
#include <algorithm>

#include "check/ops/ops.h"
#include "check/run/machine.h"

namespace hone::check {
namespace {

bool is_compare_exchange(Op op) { return op == Op::AtomicCompareExchange || op == Op::AtomicCompareExchangeWeak; }

/// Equal for atomics that commute with each other, and 0 for those that commute with nothing.
uint16_t commuting_kind(Op op) {
  switch (op) {
    case Op::AtomicIIncrement:
    case Op::AtomicIDecrement:
    case Op::AtomicISub:
    case Op::AtomicIAdd: return static_cast<uint16_t>(Op::AtomicIAdd);
    case Op::AtomicSMin:
    case Op::AtomicUMin:
    case Op::AtomicSMax:
    case Op::AtomicUMax:
    case Op::AtomicAnd:
    case Op::AtomicOr:
    case Op::AtomicXor: return static_cast<uint16_t>(op);
    default: return 0;
  }
}

uint64_t combine_integers(Op op, uint64_t old, uint64_t value, unsigned width) {
  const bool is_less = sign_extend(value, width) < sign_extend(old, width);
  switch (op) {
    case Op::AtomicIIncrement: return old + 1;
    case Op::AtomicIDecrement: return old - 1;
    case Op::AtomicIAdd: return old + value;
    case Op::AtomicISub: return old - value;
    case Op::AtomicSMin: return is_less ? value : old;
    case Op::AtomicSMax: return is_less ? old : value;
    case Op::AtomicUMin: return std::min(old, value);
    case Op::AtomicUMax: return std::max(old, value);
    case Op::AtomicAnd: return old & value;
    case Op::AtomicOr: return old | value;
    default: return old ^ value;
  }
}

Cell updated(Machine& machine, const Instruction& in, Lane lane, Scalar scalar, size_t component, Cell old) {
  const bool has_value = in.operands.size() > 3;
  const Cell value = has_value ? machine.at(in[is_compare_exchange(in.op) ? 4 : 3], component, lane) : Cell{};
  if (commuting_kind(in.op) != 0) {
    const unsigned width = bit_width(scalar);
    return {combine_integers(in.op, old.bits, value.bits, width) & low_bits(width), old.state | value.state};
  }
  if (is_compare_exchange(in.op)) {
    const Cell expected = machine.at(in[5], component, lane);
    const Cell chosen = old.bits == expected.bits ? value : old;
    return {chosen.bits, chosen.state | old.state | expected.state};
  }
  const FloatUnit unit = machine.float_unit(scalar, in);
  switch (in.op) {
    case Op::AtomicFAddEXT: return unit.write(unit.read(old) + unit.read(value));
    case Op::AtomicFMinEXT: return unit.write(minimum(unit.read(old), unit.read(value)));
    case Op::AtomicFMaxEXT: return unit.write(maximum(unit.read(old), unit.read(value)));
    case Op::AtomicFlagTestAndSet: return {1};
    default: return value;
  }
}

void atomic(Machine& machine, const Instruction& in) {
  const bool is_flag = in.op == Op::AtomicFlagTestAndSet || in.op == Op::AtomicFlagClear;
  const Operand& typed = in.op == Op::AtomicStore ? in[3] : in.result;
  const Scalar scalar = is_flag ? Scalar::I32 : typed.scalar();
  SharedMemory& memory = machine.shared_memory();
  for (const Lane lane : machine.active) {
    const Cell pointer = machine.at(in[0], 0, lane);
    if (!machine.require_defined(pointer, lane, in)) continue;
    const bool is_own = is_private(pointer.bits);
    for (size_t component = 0; component < std::clamp(typed.cells, 1U, 4U); ++component) {
      const Address address = pointer.bits + component * byte_size(scalar);
      Cell old = is_own ? machine.load(lane, address, scalar) : memory.peek(address, scalar);
      if (in.op != Op::AtomicLoad) {
        const Cell next = updated(machine, in, lane, scalar, component, old);
        if (is_own) {
          machine.store(lane, address, scalar, next);
        } else if (!machine.is_helper(lane) &&
                   !memory.store_atomically(lane, address, scalar, next, commuting_kind(in.op))) {
          machine.fault(lane, in, "races with another invocation");
        }
      }
      if (is_flag) old.bits = old.bits != 0 ? 1 : 0;
      old.state |= state_if(!is_own && (!machine.is_solo() || machine.is_helper(lane)), State::Unsettled);
      if (in.result.cells != 0) machine.at(in.result, component, lane) = old;
    }
  }
}

}  // namespace

Action atomic_action(Op op) { return name(op).starts_with("Atomic") ? atomic : nullptr; }

}  // namespace hone::check
