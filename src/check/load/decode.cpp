#include "check/load/decode.h"

#include <algorithm>
#include <string>

#include "check/load/program.h"
#include "check/ops/ops.h"

namespace hone::check {
namespace {

Modifiers modifiers_of(const Module& module, Id id) {
  Modifiers modifiers{.fast_math = module.decoration(id, Decoration::FPFastMathMode),
                      .rounding = std::nullopt,
                      .no_contraction = module.has(id, Decoration::NoContraction),
                      .saturated = module.has(id, Decoration::SaturatedConversion) ||
                                   module.has(id, Decoration::SaturatedToLargestFloat8NormalConversionEXT),
                      .no_signed_wrap = module.has(id, Decoration::NoSignedWrap),
                      .no_unsigned_wrap = module.has(id, Decoration::NoUnsignedWrap)};
  if (const std::optional<Word> mode = module.decoration(id, Decoration::FPRoundingMode)) {
    modifiers.rounding = FPRoundingMode(*mode);
  }
  return modifiers;
}

Operand operand_for(const Program& program, const Word& word) {
  if (!program.module().is_id(word)) return {.word = word, .is_literal = true};
  if (info(program.module()[word].op).role == OpRole::Type) return {.pointee = &program.types()[word], .word = word};
  Operand operand = program.value(word);
  operand.word = word;
  return operand;
}

/// Some cells of a value.
Operand slice(const Operand& whole, uint64_t first, uint64_t count) {
  if (first + count > whole.cells) throw CannotRun("a composite is indexed out of range");
  return {.slot = whole.slot + static_cast<uint32_t>(count == 0 ? 0 : first), .cells = static_cast<uint32_t>(count)};
}

struct CellRange {
  uint64_t first;
  uint64_t count;
};

CellRange part_of(const Type& composite, std::span<const Operand> indices) {
  const Type* type = &composite;
  uint64_t first = 0;
  for (const Operand& index : indices) {
    if (index.word < type->members.size()) {
      first += type->members[index.word].first_cell;
      type = type->members[index.word].type;
    } else if (type->has_elements() && index.word < type->length) {
      type = type->element;
      first += uint64_t{index.word} * type->cells;
    } else {
      throw CannotRun("a composite is indexed out of range");
    }
  }
  return {first, type->cells};
}

std::span<const Operand> operands_from(const Instruction& in, size_t first) {
  return std::span(in.operands).subspan(std::min(first, in.operands.size()));
}

std::vector<Operand> shuffled_components(const Instruction& in) {
  std::vector<Operand> components;
  for (const Operand& index : operands_from(in, 2)) {
    if (index.word == ~Word{0}) {
      components.push_back(missing_operand);
    } else {
      components.push_back(index.word < in[0].cells ? slice(in[0], index.word, 1)
                                                    : slice(in[1], index.word - in[0].cells, 1));
    }
  }
  return components;
}

/// Most instructions on composites only line up runs of cells. Rewrites their operands to those runs.
bool lower_to_concatenation(Instruction& in) {
  switch (in.op) {
    case Op::CompositeExtract: {
      const CellRange part = part_of(*in[0].type, operands_from(in, 1));
      in.operands = {slice(in[0], part.first, part.count)};
      return true;
    }
    case Op::CompositeInsert: {
      const CellRange part = part_of(*in[1].type, operands_from(in, 2));
      const uint64_t end = part.first + part.count;
      in.operands = {slice(in[1], 0, part.first), in[0], slice(in[1], end, in[1].cells - end)};
      return true;
    }
    case Op::VectorShuffle: in.operands = shuffled_components(in); return true;
    case Op::Undef: in.operands = {missing_operand}; return true;
    case Op::CompositeConstruct:
    case Op::CompositeConstructReplicateEXT:
    case Op::ConstantComposite:
    case Op::ConstantCompositeReplicateEXT:
    case Op::SpecConstantComposite:
    case Op::SpecConstantCompositeReplicateEXT:
    case Op::CopyObject:
    case Op::CopyLogical:
    case Op::SampledImage:
    case Op::Image:
    case Op::PtrCastToGeneric:
    case Op::GenericCastToPtr:
    case Op::GenericCastToPtrExplicit:
    case Op::ArithmeticFenceEXT:
    case Op::ExpectKHR: return true;
    default: return false;
  }
}

void choose_handler(Instruction& in) {
  if (lower_to_concatenation(in)) {
    in.calculation = concatenate;
    return;
  }
  for (const auto find : {integer_calculation, float_calculation, composite_calculation, conversion_calculation,
                          elementary_calculation, geometric_calculation, opencl_calculation}) {
    in.calculation = find(in.op);
    if (in.calculation) return;
  }
  for (const auto find : {memory_action, control_action, atomic_action, image_action, derivative_action, group_action,
                          cooperative_matrix_action, external_action}) {
    in.action = find(in.op);
    if (in.action) return;
  }
}

// Lets the limit on steps bound the time, whatever the sizes of the values.
uint32_t cost_of(const Instruction& in) {
  uint64_t cells = in.result.cells;
  for (const Operand& operand : in.operands) cells += operand.cells;
  if (in.op == Op::CopyMemory) cells += in[0].pointee->cells + in[1].pointee->cells;
  if (in.op == Op::Variable || in.op == Op::UntypedVariableKHR) cells += in.result.pointee->size / 16;
  return static_cast<uint32_t>(std::min<uint64_t>(1 + cells / 8, private_limit));
}

/// The operand that points to what the instruction writes, if it writes memory.
const Operand* written_pointer(const Instruction& in) {
  switch (in.op) {
    case Op::Store:
    case Op::CopyMemory:
    case Op::CopyMemorySized:
    case Op::CooperativeMatrixStoreKHR:
    case Op::CooperativeMatrixStoreNV: return &in[0];
    case Op::Load:
    case Op::AtomicLoad:
    case Op::ArrayLength:
    case Op::UntypedArrayLengthKHR:
    case Op::ClVloadn:
    case Op::ClVloadHalf:
    case Op::ClVloadHalfn:
    case Op::ClVloadaHalfn:
    case Op::CooperativeMatrixLoadKHR:
    case Op::CooperativeMatrixLoadNV:
    case Op::FunctionCall:
    case Op::ReturnValue: return nullptr;
    default: break;
  }
  if (in.calculation || in.result.type->is_pointer()) return nullptr;
  const auto found = std::ranges::find_if(in.operands, [](const Operand& o) { return o.type->is_pointer(); });
  return found == in.operands.end() ? nullptr : &*found;
}

}  // namespace

Instruction decode(const Program& program, Id id) {
  const Module& module = program.module();
  const Statement& s = module[id];
  Instruction in{.op = s.op, .modifiers = modifiers_of(module, id), .id = id, .result = program.value(id)};
  std::span<const Word> words = s.words;
  if (s.op == Op::SpecConstantOp) {
    in.op = core_op(s[0]).value_or(Op::Nop);
    words = s.from(1);
  }
  if (s.type == 0) in.result.cells = 0;
  in.operands.reserve(words.size());
  for (const Word& word : words) in.operands.push_back(operand_for(program, word));
  choose_handler(in);
  in.cost = cost_of(in);
  return in;
}

Instruction make_copy(const Operand& to, const Operand& from, Id id) {
  Instruction in{.calculation = concatenate, .op = Op::CopyObject, .id = id, .result = to, .operands = {from}};
  in.cost = cost_of(in);
  return in;
}

bool is_access_chain(Op op) { return chain_shape(op).has_value(); }

const Type& chain_pointee(const Program& program, const Instruction& chain) {
  const Type* type = chain[0].pointee;
  for (const Operand& index : operands_from(chain, chain_shape(chain.op).value_or(ChainShape{}).first_index)) {
    const uint64_t member = program.constant(index.word).bits;
    if (member < type->members.size()) {
      type = type->members[member].type;
    } else if (type->has_elements()) {
      type = type->element;
    } else {
      throw CannotRun(program.module().describe(chain.id) + " indexes something that has no such part");
    }
  }
  return *type;
}

Traits traits_of(const Instruction& in) {
  Traits traits;
  if (in.calculation) return traits;
  traits.sees_quad = derivative_action(in.op) != nullptr || uses_implicit_lod(in.op);
  traits.sees_group = group_action(in.op) != nullptr || cooperative_matrix_action(in.op) != nullptr;
  traits.has_atomics = atomic_action(in.op) != nullptr;
  traits.writes_shared_memory = in.op == Op::ImageWrite;
  traits.has_effect = in.op == Op::ImageWrite || is_recorded_effect(in);
  if (const Operand* pointer = written_pointer(in)) {
    const StorageClass storage = pointer->type->storage;
    const bool is_local = storage == StorageClass::Function || storage == StorageClass::Private;
    const bool is_own = is_local || storage == StorageClass::Output || storage == StorageClass::Input;
    traits.writes_shared_memory |= !is_own;
    traits.has_effect |= !is_local && storage != StorageClass::Workgroup && storage != StorageClass::Input;
  }
  return traits;
}

}  // namespace hone::check
