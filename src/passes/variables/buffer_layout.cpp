#include "passes/variables/buffer_layout.h"

#include "passes/variables/plain_constants.h"

namespace hone {

BufferLayout::Extent BufferLayout::extent(Type type, unsigned depth) {
  if (alignments_[type] == 0) {
    const Extent found = depth < max_type_depth ? measure(type, depth + 1) : Extent{};
    // Its parts may have been measured before, so the depth reached does not bound how far later recursions go.
    for (const Value part : module_[type].ids()) heights_.set(type, std::max(heights_[type], heights_[part] + 1));
    sizes_.set(type, heights_[type] < max_type_depth ? found.size : 0);
    alignments_.set(type, found.alignment);
  }
  return {sizes_[type], alignments_[type]};
}

BufferLayout::Extent BufferLayout::measure(Type type, unsigned depth) {
  const Inst& inst = module_[type];
  const uint32_t count = member_count(module_, type);
  switch (inst.op) {
    case Op::TypeBool: return {4, 4};
    case Op::TypeInt:
    case Op::TypeFloat: {
      const Word width = inst.literal(0);
      return width == 32 || width == 64 ? Extent{width / 8, width / 8} : Extent{};
    }
    case Op::TypeVector: {
      const Extent component = extent(inst.id(0), depth);
      const bool is_plain = count >= 2 && count <= 4 && component.size != 0 && member_count(module_, inst.id(0)) == 0;
      return is_plain ? Extent{count * component.size, std::bit_ceil(count) * component.size} : Extent{};
    }
    case Op::TypeMatrix:
    case Op::TypeArray: {
      const Extent element = extent(inst.id(0), depth);
      const uint64_t size = uint64_t{count} * element.stride();
      return size <= max_size ? Extent{static_cast<uint32_t>(size), element.alignment} : Extent{};
    }
    case Op::TypeStruct: {
      Extent whole;
      for (const Type member : inst.ids()) {
        const Extent part = extent(member, depth);
        whole = {part.align(whole.size) + part.size, std::max(whole.alignment, part.alignment)};
        if (part.size == 0 || whole.size > max_size) return {};
      }
      return {whole.stride(), whole.alignment};
    }
    default: return {};
  }
}

Type BufferLayout::twin(Type type) {
  if (twins_[type]) return twins_[type];
  const Inst& inst = module_[type];
  Type made = type;
  if (inst.op == Op::TypeBool) {
    made = uint_type(module_);
  } else if (inst.op == Op::TypeVector) {
    made = module_.intern(Op::TypeVector, {}, {twin(inst.id(0))}, inst.literals());
  } else if (inst.op == Op::TypeStruct) {
    made = make_struct(inst.ids());
  } else if (inst.op == Op::TypeArray) {
    made = module_.create(Op::TypeArray, {}, {twin(inst.id(0)), inst.id(1)});
    module_.add_global(made);
    const Word stride = extent(inst.id(0)).stride();
    module_.annotate(made,
                     module_.create(Op::Decorate, {}, {}, {static_cast<Word>(spv::Decoration::ArrayStride), stride}));
  }
  twins_.set(type, made);
  return made;
}

Type BufferLayout::make_struct(std::span<const Type> members) {
  Vector<Type> twins(module_.arena());
  for (const Type member : members) twins.push_back(twin(member));
  const Type made = module_.create(Op::TypeStruct, {}, twins);
  module_.add_global(made);

  Value ring{};
  const auto add = [&](Literals literals) {
    ring = module_.append_annotation(ring, module_.create(Op::MemberDecorate, {}, {}, literals));
  };
  uint32_t offset = 0;
  for (Word i = 0; i < members.size(); ++i) {
    const Extent part = extent(members[i]);
    offset = part.align(offset);
    add({i, static_cast<Word>(spv::Decoration::Offset), offset});
    offset += part.size;
    if (const Inst& matrix = module_[without_arrays(module_, members[i])]; matrix.op == Op::TypeMatrix) {
      add({i, static_cast<Word>(spv::Decoration::ColMajor)});
      add({i, static_cast<Word>(spv::Decoration::MatrixStride), extent(matrix.id(0)).stride()});
    }
  }
  module_.set_annotations(made, ring);
  return made;
}

Value BufferLayout::from_twin(Builder& builder, Value value, Type type) {
  const Type stored = twin(type);
  if (stored == type) return value;
  if (!is_aggregate(module_, type)) return builder.emit(Op::INotEqual, type, {value, zero_of(module_, stored)});
  Vector<Value> members(module_.arena());
  for (uint32_t i = 0; i < member_count(module_, type); ++i) {
    members.push_back(from_twin(builder, builder.extract(value, i), member_type(module_, type, i)));
  }
  return builder.emit(Op::CompositeConstruct, type, members);
}

void BufferLayout::write(Value constant, std::span<uint8_t> bytes) {
  const Inst& inst = module_[constant];
  if (const std::optional<uint64_t> bits = scalar_bits(module_, constant)) {
    for (uint32_t i = 0; i < extent(inst.type).size; ++i) bytes[i] = static_cast<uint8_t>(*bits >> 8 * i);
  }
  if (inst.op != Op::ConstantComposite) return;
  uint32_t offset = 0;
  for (const Value member : inst.ids()) {
    const Extent part = extent(module_.type(member));
    offset = part.align(offset);
    write(member, bytes.subspan(offset, part.size));
    offset += part.size;
  }
}

}  // namespace hone
