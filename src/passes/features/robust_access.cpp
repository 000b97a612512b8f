// Clamps each index of an access chain to the bounds of what it indexes.
//
//   &buffer.data[i]    =>    &buffer.data[clamp(i, 0, buffer.data.length() - 1)]
//
// This runs before any optimization, which may take an index out of range for something that cannot happen. A clamp
// is then an instruction like any other, and goes only where the index is proved to be in range.
//
// An untyped pointer may view its memory as any type, however large. Its indices are clamped to the fixed sizes in that
// type, which promises nothing about the memory, so each variable that is reached in this way gets a warning.
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/preamble.h"
#include "ir/value_map.h"
#include "ir/walks.h"
#include "passes/features/conversions.h"
#include "passes/features/memory_names.h"

namespace hone {
namespace {

[[noreturn]] void refuse_to_clamp(const std::string& cause) {
  throw InputError("--graphics-robust-access cannot bound " + cause);
}

/// Indices count as signed, whatever their type.
uint64_t greatest_index(unsigned width) { return low_bits(~uint64_t{0}, width) >> 1; }

bool is_untyped_chain(Op op) { return op == Op::UntypedAccessChainKHR || op == Op::UntypedInBoundsAccessChainKHR; }

/// The pointer that another is made from, if any. An untyped chain has a type before its base.
Value base_of(const Module& module, Value pointer) {
  const Op op = module.op(pointer);
  if (is_untyped_chain(op) || op == Op::UntypedPtrAccessChainKHR || op == Op::UntypedInBoundsPtrAccessChainKHR)
    return module.operand(pointer, 1);
  const bool has_base = is_access_chain(op) || op == Op::CopyObject || op == Op::BufferPointerEXT;
  return has_base ? module.operand(pointer, 0) : Value{};
}

void warn_of_untyped_pointers(Module& module, Result& result) {
  ValueMap<Value> roots(module);
  ValueSet reported(module);
  const auto root_of = [&](Value pointer) { return roots[pointer] ? roots[pointer] : pointer; };
  for_each_instruction(module, [&](Function& /*function*/, Value value) {
    if (is_debug(module.op(value))) return;
    if (const Value base = base_of(module, value)) roots.set(value, root_of(base));
    for (const Value operand : module.operands(value)) {
      if (module.op(module.type(operand)) != Op::TypeUntypedPointerKHR || !reported.insert(root_of(operand))) continue;
      result.warnings.push_back("--graphics-robust-access cannot bound the accesses to " +
                                describe_memory(module, root_of(operand)) + ", which go through untyped pointers");
    }
  });
}

class IndexClamper {
 public:
  explicit IndexClamper(Module& module) : module_(module), holders_(module) {}

  void run() {
    for_each_instruction(module_, [&](Function& function, Value value) {
      function_ = &function;
      const Op op = module_.op(value);
      if (is_access_chain(op)) clamp_chain(value);
      if (is_untyped_chain(op)) clamp_untyped_chain(value);
      if (op == Op::CopyObject) holders_.set(value, holders_[module_.operand(value, 0)]);
    });
  }

 private:
  [[noreturn]] void refuse(const char* cause) const {
    refuse_to_clamp("an index into " + describe_memory(module_, chain_) + ": " + cause);
  }

  Value emit(Op op, Type type, Ids ids, Literals literals = {}) {
    if (info(op).group == OpGroup::Glsl) import_glsl(module_);
    return Builder::before(*function_, chain_).emit(op, type, ids, literals);
  }

  void clamp_chain(Value chain) {
    chain_ = chain;
    const size_t count = module_[chain].ids().size();
    Type outer{};
    Type type = pointee(module_, module_.type(module_.operand(chain, 0)));
    for (size_t position = 1; position < count; ++position) {
      const Type member = clamp_index(position, type, outer);
      outer = std::exchange(type, member);
    }
    if (module_.op(type) == Op::TypeRuntimeArray) holders_.set(chain, holder_of_array(count, outer));
  }

  void clamp_untyped_chain(Value chain) {
    chain_ = chain;
    Type type = module_.operand(chain, 0);
    for (size_t position = 2; position < module_[chain].ids().size(); ++position)
      type = module_.op(type) == Op::TypeRuntimeArray ? module_[type].id(0) : clamp_index(position, type, {});
  }

  /// Returns the type that the index leads to. `outer` is the type that the index before it went into.
  Type clamp_index(size_t position, Type type, Type outer) {
    const Inst& inst = module_[type];
    const Value index = module_.operand(chain_, position);
    if (module_.op(module_.type(index)) != Op::TypeInt || !is_scalar_type(module_[module_.type(index)]))
      refuse("it is not an integer of at most 64 bits");
    // The first element is in range whenever any is.
    const bool is_array = inst.op == Op::TypeArray || inst.op == Op::TypeRuntimeArray;
    if (is_array && integer_value(module_, index) == 0U) return inst.id(0);
    Value clamped{};
    switch (inst.op) {
      case Op::TypeStruct: {
        const Type member = member_type(module_, type, integer_value(module_, index).value_or(UINT64_MAX));
        if (!member) refuse("it names no member of the struct");
        return member;
      }
      case Op::TypeVector:
      case Op::TypeMatrix: clamped = below(index, inst.literal(0)); break;
      case Op::TypeArray:
      case Op::TypeVectorIdEXT: clamped = below(index, inst.id(1)); break;
      case Op::TypeRuntimeArray: clamped = below(index, array_length(holder_of_array(position, outer))); break;
      case Op::TypeCooperativeMatrixKHR:
        clamped = below(index, emit(Op::CooperativeMatrixLengthKHR, uint_type(module_), {type}));
        break;
      case Op::TypeCooperativeMatrixNV:
        clamped = below(index, emit(Op::CooperativeMatrixLengthNV, uint_type(module_), {type}));
        break;
      default: refuse("its type has no members");
    }
    if (clamped != index) {
      function_->pass_on_non_uniform(index, clamped);
      function_->set_operand(chain_, position, clamped);
    }
    return inst.id(0);
  }

  /// A pointer to the struct that ends in the runtime array which the indices before `position` lead to, if known.
  Value holder_of_array(size_t position, Type outer) {
    const Value base = module_.operand(chain_, 0);
    if (position == 1) return holders_[base];
    if (module_.op(outer) != Op::TypeStruct) return {};
    if (position == 2) return base;
    const Type pointer = module_.intern(Op::TypePointer, {}, {outer}, module_[module_.type(base)].literals());
    const Value holder = emit(module_.op(chain_), pointer, module_.operands(chain_).first(position - 1));
    // Front ends differ in which links of a chain they decorate, and OpArrayLength is an access of its own.
    for (const Value part : module_.operands(holder)) function_->pass_on_non_uniform(part, holder);
    function_->pass_on_non_uniform(chain_, holder);
    return holder;
  }

  Value array_length(Value holder) {
    if (!holder) refuse("the length of the runtime array is not known to the shader");
    const Word last = member_count(module_, pointee(module_, module_.type(holder))) - 1;
    return emit(Op::ArrayLength, uint_type(module_), {holder}, {last});
  }

  unsigned width_of(Value integer) const { return module_[module_.type(integer)].literal(0); }

  Value below(Value index, uint64_t count) {
    const Type type = module_.type(index);
    const uint64_t last = std::min(std::max<uint64_t>(count, 1) - 1, greatest_index(width_of(index)));
    const std::optional<uint64_t> bits = integer_value(module_, index);
    if (bits && *bits <= last) return index;
    if (bits) return scalar_constant(module_, type, sign_extend(*bits, width_of(index)) < 0 ? 0 : last);
    const Value zero = scalar_constant(module_, type, 0);
    return last == 0 ? zero : emit(Op::GlslSClamp, type, {index, zero, scalar_constant(module_, type, last)});
  }

  Value below(Value index, Value count) {
    if (const std::optional<uint64_t> known = integer_value(module_, count)) return below(index, *known);
    if (module_.op(module_.type(count)) != Op::TypeInt) refuse("the length is not an integer");
    const Word width = std::max(width_of(index), width_of(count));
    const auto widened = [&](Op conversion, Value value) {
      if (width_of(value) == width) return value;
      return emit(conversion, module_.intern(Op::TypeInt, {}, {}, {width, 0}), {value});
    };
    index = widened(Op::SConvert, index);
    count = widened(Op::UConvert, count);
    const Type type = module_.type(index);
    const auto constant = [&](uint64_t bits) { return scalar_constant(module_, type, bits); };
    if (!is_scalar_type(module_[type])) refuse("the length is wider than 64 bits");
    const Value last = emit(Op::ISub, type, {count, constant(1)});
    // The bounds of a clamp must not cross, even if the array is empty or huge.
    const Value bound = emit(Op::GlslUMin, type, {last, constant(greatest_index(width))});
    return emit(Op::GlslSClamp, type, {index, constant(0), bound});
  }

  Module& module_;
  ValueMap<Value> holders_;  // for a pointer to a runtime array, one to the struct around it
  Function* function_ = nullptr;
  Value chain_{};
};

}  // namespace

void clamp_access_chains(Module& module, const Request& request) {
  if (!module.has(Feature::Structured)) refuse_to_clamp("the accesses of a kernel");
  if (module[memory_model(module)].literal_as<spv::AddressingModel>(0) != spv::AddressingModel::Logical)
    refuse_to_clamp("physical pointers: the addressing model must be Logical");
  if (module.has(Feature::VariableBufferPointers)) refuse_to_clamp("variable pointers");
  if (has_capability(module, spv::Capability::RawAccessChainsNV)) refuse_to_clamp("raw access chains");
  IndexClamper(module).run();
  if (has_capability(module, spv::Capability::UntypedPointersKHR)) warn_of_untyped_pointers(module, request.result);
}

}  // namespace hone
