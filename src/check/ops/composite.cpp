// Instructions that move cells without computing, and the arithmetic on pointers.
#include <algorithm>

#include "check/address.h"
#include "check/ops/componentwise.h"
#include "check/ops/ops.h"

namespace hone::check {
namespace {

void copy_row(Alu& alu, Cell* to, const Cell* from) {
  if (alu.active.size() == alu.lane_count && to != from) {
    std::copy_n(from, alu.lane_count, to);
  } else {
    for (const Lane lane : alu.active) to[lane] = from[lane];
  }
}

void select(Alu& alu, const Instruction& in) {
  map_cells<3>(alu, in, [](Lane, Cell condition, Cell if_true, Cell if_false) {
    const Cell chosen = condition.bits != 0 ? if_true : if_false;
    return Cell{chosen.bits, chosen.state | condition.state};
  });
}

void transpose(Alu& alu, const Instruction& in) {
  const uint64_t columns = std::max<uint64_t>(in[0].type->length, 1);
  const uint64_t rows = in.result.type->length;
  for (uint32_t i = 0; i < in.result.cells; ++i) {
    copy_row(alu, alu.row(in.result, i), alu.row(in[0], i % columns * rows + i / columns));
  }
}

/// Which component a dynamic index selects, if that is well-defined.
std::optional<uint32_t> dynamic_index(Alu& alu, const Instruction& in, const Operand& index, Lane lane) {
  const Cell cell = alu.at(index, 0, lane);
  if (!alu.require_defined(cell, lane, in)) return std::nullopt;
  if (cell.bits < in[0].cells) return static_cast<uint32_t>(cell.bits);
  alu.fault(lane, in, "has an index that is out of range");
  return std::nullopt;
}

void extract_dynamic(Alu& alu, const Instruction& in) {
  for (const Lane lane : alu.active) {
    const std::optional<uint32_t> index = dynamic_index(alu, in, in[1], lane);
    alu.at(in.result, 0, lane) = index ? alu.at(in[0], *index, lane) : undefined_cell;
  }
}

void insert_dynamic(Alu& alu, const Instruction& in) {
  for (uint32_t i = 0; i < in.result.cells; ++i) copy_row(alu, alu.row(in.result, i), alu.row(in[0], i));
  for (const Lane lane : alu.active) {
    if (const std::optional<uint32_t> index = dynamic_index(alu, in, in[2], lane)) {
      alu.at(in.result, *index, lane) = alu.at(in[1], 0, lane);
    }
  }
}

template <bool IsAll>
void any_or_all(Alu& alu, const Instruction& in) {
  for (const Lane lane : alu.active) {
    Cell result{IsAll ? 1 : 0};
    bool is_decided = false;
    for (uint32_t i = 0; i < in[0].cells; ++i) {
      const Cell cell = alu.at(in[0], i, lane);
      result = {IsAll ? result.bits & cell.bits : result.bits | cell.bits, result.state | cell.state};
      is_decided |= cell.defined() && (cell.bits != 0) != IsAll;
    }
    if (is_decided && result.state == State::Undefined) result.state = State::Defined;
    alu.at(in.result, 0, lane) = result;
  }
}

// The frozen value is arbitrary but harmless. Nothing here can say that it is the same at each use.
void freeze(Alu& alu, const Instruction& in) {
  map_cells<1>(alu, in, [](Lane, Cell x) { return Cell{x.bits, state_if(!x.defined(), State::Unsettled)}; });
}

void fill(Alu& alu, const Instruction& in, Cell value) {
  map_cells<0>(alu, in, [=](Lane) { return value; });
}

uint64_t element_stride(const Operand& pointer, const Type& element) {
  return pointer.type->stride != 0 ? pointer.type->stride : element.size;
}

/// Moves each lane's pointer by `stride` times its index. A `length` of 0 sets no bound.
void step_pointer(Alu& alu, const Instruction& in, const Operand& index, uint64_t stride, uint64_t length,
                  bool is_signed) {
  Cell* pointers = alu.row(in.result);
  const Cell* indices = alu.row(index);
  const unsigned width = index.width();
  for (const Lane lane : alu.active) {
    const Cell cell = indices[lane];
    if (!cell.defined() && alu.checks_indices) alu.require_defined(cell, lane, in);
    const uint64_t count = is_signed ? static_cast<uint64_t>(sign_extend(cell.bits, width)) : cell.bits;
    if (length != 0 && count >= length && cell.defined()) alu.fault(lane, in, "has an index that is out of range");
    pointers[lane] = {pointers[lane].bits + count * stride, pointers[lane].state | cell.state};
  }
}

void access_chain(Alu& alu, const Instruction& in) {
  const ChainShape shape = chain_shape(in.op).value_or(ChainShape{});
  const Operand& base = in[shape.base];
  const Type* type = in[0].pointee;
  Cell* pointers = alu.row(in.result);
  const Cell* bases = alu.row(base);
  copy_row(alu, pointers, bases);
  if (shape.steps_over_elements) step_pointer(alu, in, in[shape.base + 1], element_stride(base, *type), 0, true);

  uint64_t offset = 0;
  for (size_t i = shape.first_index; i < in.operands.size() && !alu.active.empty(); ++i) {
    const uint64_t member = alu.at(in[i], 0, alu.active[0]).bits;
    if (member < type->members.size()) {
      offset += type->members[member].offset;
      type = type->members[member].type;
    } else if (type->has_elements()) {
      // A runtime array has no end here, so the bits of a negative index just reach far into it.
      step_pointer(alu, in, in[i], type->stride, alu.checks_indices ? type->length : 0, type->length != 0);
      type = type->element;
    }
  }
  for (const Lane lane : alu.active) {
    pointers[lane].bits += offset;
    // Such a pointer must not come to name the object that happens to be next in this module.
    const Address from = bases[lane].bits;
    const unsigned object_shift = is_private(from) ? private_offset_bits : region_shift;
    if (!is_external(from) && (from ^ pointers[lane].bits) >> object_shift != 0)
      pointers[lane].state |= State::Unsettled;
  }
}

void pointer_difference(Alu& alu, const Instruction& in) {
  const auto stride = static_cast<int64_t>(std::max<uint64_t>(element_stride(in[0], *in[0].pointee), 1));
  const uint64_t mask = low_bits(in.result.width());
  map_cells<2>(alu, in, [=](Lane, Cell a, Cell b) {
    const unsigned object_shift = is_private(a.bits) ? private_offset_bits : region_shift;
    return Cell{static_cast<uint64_t>(static_cast<int64_t>(a.bits - b.bits) / stride) & mask,
                a.state | b.state | state_if((a.bits ^ b.bits) >> object_shift != 0, State::Undefined)};
  });
}

}  // namespace

void concatenate(Alu& alu, const Instruction& in) {
  uint32_t filled = 0;
  for (const Operand& part : in.operands) {
    for (uint32_t i = 0; i < part.cells && filled < in.result.cells; ++i) {
      copy_row(alu, alu.row(in.result, filled++), alu.row(part, i));
    }
  }
  for (uint32_t i = filled; i < in.result.cells; ++i) {
    copy_row(alu, alu.row(in.result, i), filled == 0 ? alu.row(missing_operand) : alu.row(in.result, i - filled));
  }
}

std::optional<ChainShape> chain_shape(Op op) {
  switch (op) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain: return ChainShape{0, 1, false};
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain: return ChainShape{0, 2, true};
    case Op::UntypedAccessChainKHR:
    case Op::UntypedInBoundsAccessChainKHR: return ChainShape{1, 2, false};
    case Op::UntypedPtrAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR: return ChainShape{1, 3, true};
    default: return std::nullopt;
  }
}

Calculation composite_calculation(Op op) {
  if (chain_shape(op)) return access_chain;
  switch (op) {
    case Op::Select: return select;
    case Op::Transpose: return transpose;
    case Op::VectorExtractDynamic: return extract_dynamic;
    case Op::VectorInsertDynamic: return insert_dynamic;
    case Op::Any: return any_or_all<false>;
    case Op::All: return any_or_all<true>;
    case Op::FreezeKHR: return freeze;
    case Op::PtrDiff: return pointer_difference;
    case Op::PoisonKHR: return [](Alu& alu, const Instruction& in) { fill(alu, in, {0, State::Poison}); };
    case Op::SizeOf:
    case Op::ConstantSizeOfEXT: return [](Alu& alu, const Instruction& in) { fill(alu, in, {in[0].pointee->size}); };
    case Op::CooperativeMatrixLengthKHR:
    case Op::CooperativeMatrixLengthNV:
      return [](Alu& alu, const Instruction& in) { fill(alu, in, {in[0].pointee->length}); };
    default: return nullptr;
  }
}

}  // namespace hone::check
