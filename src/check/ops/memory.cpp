// Variables, loads, stores and copies.
#include <algorithm>
#include <bit>

#include "check/ops/float_parts.h"
#include "check/ops/ops.h"
#include "check/run/machine.h"

namespace hone::check {
namespace {

constexpr uint64_t max_copied_bytes = 1 << 16;

/// Calls `access(lane, address)` for each active lane whose pointer is defined.
template <class Access>
void through(Machine& machine, const Instruction& in, const Operand& pointer, Access access) {
  const Cell* pointers = machine.row(pointer);
  for (const Lane lane : machine.active) {
    if (machine.require_defined(pointers[lane], lane, in)) access(lane, pointers[lane].bits);
  }
}

/// An untyped pointer leaves the layout to the value.
const Type& accessed_type(const Operand& pointer, const Operand& value) {
  return pointer.type->op == Op::TypePointer ? *pointer.pointee : *value.type;
}

void variable(Machine& machine, const Instruction& in) {
  const Address address = private_address(in[0].word);
  for (const Lane lane : machine.active) {
    machine.at(in.result, 0, lane) = {address};
    machine.make_undefined(lane, in[0].word);
    if (in.operands.size() > 1) machine.store(lane, address, *in.result.pointee, in[1]);
  }
}

void load(Machine& machine, const Instruction& in) {
  const Type& type = accessed_type(in[0], in.result);
  through(machine, in, in[0], [&](Lane lane, Address address) { machine.load(lane, address, type, in.result); });
}

void store(Machine& machine, const Instruction& in) {
  const Type& type = accessed_type(in[0], in[1]);
  through(machine, in, in[0], [&](Lane lane, Address address) { machine.store(lane, address, type, in[1]); });
}

void copy(Machine& machine, const Instruction& in) {
  const std::span<const Leaf> to = (in[0].pointee->cells != 0 ? in[0] : in[1]).pointee->leaves();
  const std::span<const Leaf> from = (in[1].pointee->cells != 0 ? in[1] : in[0]).pointee->leaves();
  std::vector<Cell> cells(std::min(to.size(), from.size()));
  through(machine, in, in[0], [&](Lane lane, Address target) {
    const Cell source = machine.at(in[1], 0, lane);
    if (!machine.require_defined(source, lane, in)) return;
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i] = machine.load(lane, source.bits + from[i].offset, from[i].scalar);
    for (size_t i = 0; i < cells.size(); ++i) machine.store(lane, target + to[i].offset, to[i].scalar, cells[i]);
  });
}

void copy_sized(Machine& machine, const Instruction& in) {
  through(machine, in, in[0], [&](Lane lane, Address target) {
    const Cell source = machine.at(in[1], 0, lane);
    const Cell size = machine.at(in[2], 0, lane);
    if (!machine.require_defined({0, source.state | size.state}, lane, in)) return;
    if (size.bits > max_copied_bytes) return machine.give_up(lane, in, "copies more than the interpreter allows");
    machine.charge(size.bits);
    for (uint64_t i = 0; i < size.bits && machine.losses.empty(); ++i) {
      machine.store(lane, target + i, Scalar::I8, machine.load(lane, source.bits + i, Scalar::I8));
    }
  });
}

// Accesses are not held to this length: it is only there to be compared with and looped up to.
void array_length(Machine& machine, const Instruction& in) {
  through(machine, in, in[in.op == Op::ArrayLength ? 0 : 1], [&](Lane lane, Address address) {
    const uint64_t draw = machine.inputs().choice(Op::ArrayLength, address);
    machine.at(in.result, 0, lane) = {1 + draw / 2 % (draw % 2 == 0 ? 8 : 256)};
  });
}

void split_through_pointer(Machine& machine, const Instruction& in) {
  const Operand& pointer = in[in.op == Op::ClRemquo ? 2 : 1];
  const FloatUnit unit = machine.float_unit(in.result.scalar(), in);
  through(machine, in, pointer, [&](Lane lane, Address address) {
    size_t component = 0;
    for (const Leaf& leaf : pointer.pointee->leaves()) {
      const FloatParts parts =
          split_float(in.op, unit, machine.at(in[0], component, lane), machine.at(in[1], component, lane), leaf.scalar);
      machine.at(in.result, component++, lane) = parts.first;
      machine.store(lane, address + leaf.offset, leaf.scalar, parts.second);
    }
  });
}

/// OpenCL's vloadn and vstoren, and their forms that convert from and to halves.
template <bool Stores>
void vector_access(Machine& machine, const Instruction& in) {
  const Operand& value = Stores ? in[0] : in.result;
  const Operand& offset = in[Stores ? 1 : 0];
  const Operand& pointer = in[Stores ? 2 : 1];
  const bool converts = in.op != Op::ClVloadn && in.op != Op::ClVstoren;
  const bool is_aligned = in.op == Op::ClVloadaHalfn || in.op == Op::ClVstoreaHalfn || in.op == Op::ClVstoreaHalfnR;
  const Scalar stored = converts ? Scalar::F16 : value.scalar();
  const uint64_t stride = is_aligned ? std::bit_ceil(value.cells) : value.cells;
  const FPRoundingMode rounding = Stores && in[3].is_literal ? FPRoundingMode(in[3].word) : FPRoundingMode::RTE;
  const auto convert = [&](Cell cell, Scalar from, Scalar to) {
    return converts ? Cell{encode_float(round_float(decode_float(cell.bits, from), to, rounding), to), cell.state}
                    : cell;
  };
  through(machine, in, pointer, [&](Lane lane, Address base) {
    const Cell index = machine.at(offset, 0, lane);
    if (!machine.require_defined(index, lane, in)) return;
    if (!is_external(base) && index.bits >= private_limit / 256)
      return machine.fault(lane, in, "reaches outside its variable");
    for (uint32_t i = 0; i < value.cells; ++i) {
      const Address address = base + (index.bits * stride + i) * byte_size(stored);
      if (is_external(address) != is_external(base))
        return machine.give_up(lane, in, "has an offset that is too large");
      if constexpr (Stores) {
        machine.store(lane, address, stored, convert(machine.at(value, i, lane), value.scalar(), stored));
      } else {
        machine.at(value, i, lane) = convert(machine.load(lane, address, stored), stored, value.scalar());
      }
    }
  });
}

}  // namespace

Action memory_action(Op op) {
  switch (op) {
    case Op::Variable:
    case Op::UntypedVariableKHR: return variable;
    case Op::Load: return load;
    case Op::Store: return store;
    case Op::CopyMemory: return copy;
    case Op::CopyMemorySized: return copy_sized;
    case Op::ArrayLength:
    case Op::UntypedArrayLengthKHR: return array_length;
    case Op::GlslModf:
    case Op::GlslFrexp:
    case Op::ClModf:
    case Op::ClFrexp:
    case Op::ClFract:
    case Op::ClSincos:
    case Op::ClLgammaR:
    case Op::ClRemquo: return split_through_pointer;
    case Op::ClVloadn:
    case Op::ClVloadHalf:
    case Op::ClVloadHalfn:
    case Op::ClVloadaHalfn: return vector_access<false>;
    case Op::ClVstoren:
    case Op::ClVstoreHalf:
    case Op::ClVstoreHalfR:
    case Op::ClVstoreHalfn:
    case Op::ClVstoreHalfnR:
    case Op::ClVstoreaHalfn:
    case Op::ClVstoreaHalfnR: return vector_access<true>;
    default: return nullptr;
  }
}

}  // namespace hone::check
