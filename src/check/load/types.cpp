#include "check/load/types.h"

#include <algorithm>
#include <bit>
#include <string>

namespace hone::check {
namespace {

// Walks over a type recurse, so this bounds the stack. It is the specification's limit for structs.
constexpr uint32_t max_type_depth = 255;
// Bounds the time and memory for listing the leaves of every type that can be loaded.
constexpr uint64_t max_walkable_parts = 1 << 24;
constexpr uint64_t max_size = uint64_t{1} << 46;
// The buffers in an array of descriptors lie this far apart.
constexpr uint64_t descriptor_stride = uint64_t{1} << 32;

uint64_t capped_product(uint64_t a, uint64_t b, uint64_t cap) { return a != 0 && b > cap / a ? cap : a * b; }
uint64_t align_up(uint64_t offset, uint64_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

Type scalar_type(Scalar scalar) {
  return {.scalar = scalar, .cells = 1, .size = byte_size(scalar), .alignment = byte_size(scalar)};
}

Type sequence_of(const Type& element, uint64_t length, uint64_t stride) {
  return {.scalar = element.scalar,
          .cells = static_cast<uint32_t>(capped_product(element.cells, length, max_value_cells + 1)),
          .depth = element.depth + 1,
          .parts = 1 + capped_product(element.parts, length, max_size),
          .size = capped_product(stride, length, max_size),
          .alignment = element.alignment,
          .element = &element,
          .length = length,
          .stride = std::max<uint64_t>(stride, 1)};
}

// OpenCL's layout, in which three components take the room of four. Shaders cannot see it.
Type vector_of(const Type& component, uint64_t length) {
  if (component.cells != 1 || length == 0 || length > max_value_cells) throw CannotRun("a vector type is malformed");
  Type type = sequence_of(component, length, component.size);
  type.size = type.alignment = std::bit_ceil(type.size);
  return type;
}

Type cooperative_matrix_of(const Type& component, uint64_t rows, uint64_t columns) {
  if (component.cells != 1 || rows == 0 || columns == 0 || rows > 1024 || columns > 1024) {
    throw CannotRun("a cooperative matrix has no usable size");
  }
  Type type = sequence_of(component, (rows * columns + subgroup_size - 1) / subgroup_size, component.size);
  type.rows = static_cast<uint32_t>(rows);
  type.columns = static_cast<uint32_t>(columns);
  return type;
}

void append_leaves(const Type& type, uint64_t offset, std::vector<Leaf>& leaves) {
  if (type.cells == 0) return;
  if (type.op == Op::TypeStruct) {
    for (const Member& member : type.members) append_leaves(*member.type, offset + member.offset, leaves);
  } else if (type.has_elements()) {
    for (uint64_t i = 0; i < type.length; ++i) append_leaves(*type.element, offset + i * type.stride, leaves);
  } else {
    for (uint64_t i = 0; i < type.cells; ++i) leaves.push_back({offset + i * byte_size(type.scalar), type.scalar});
  }
}

Type handles(uint32_t count) {
  return {.scalar = Scalar::Handle, .cells = count, .size = uint64_t{8} * count, .alignment = 8};
}

}  // namespace

Scalar integer_scalar(Word width) {
  switch (width) {
    case 8: return Scalar::I8;
    case 16: return Scalar::I16;
    case 32: return Scalar::I32;
    case 64: return Scalar::I64;
    default: throw CannotRun("it has integers of " + std::to_string(width) + " bits");
  }
}

Scalar float_scalar(const Statement& type) {
  if (type.words.size() > 1) {
    switch (FPEncoding(type[1])) {
      case FPEncoding::BFloat16KHR: return Scalar::BF16;
      case FPEncoding::Float8E4M3EXT: return Scalar::E4M3;
      case FPEncoding::Float8E5M2EXT: return Scalar::E5M2;
    }
  }
  switch (type[0]) {
    case 16: return Scalar::F16;
    case 32: return Scalar::F32;
    case 64: return Scalar::F64;
    default: throw CannotRun("it has floats of " + std::to_string(type[0]) + " bits");
  }
}

void Type::list_leaves() const {
  if (cells > max_value_cells) throw CannotRun("a value has over " + std::to_string(max_value_cells) + " scalars");
  append_leaves(*this, 0, *leaf_cache);
}

Types::Types(const Module& module)
    : module_(module), by_id_(module.first_function(), &void_type), pointers_(module.first_function()) {
  for (Id id = 1; id < module.first_function(); ++id) {
    if (module[id].op != Op::TypePointer && module[id].op != Op::TypeUntypedPointerKHR) continue;
    Type& pointer = keep(scalar_type(Scalar::Pointer));
    pointer.op = module[id].op;
    pointer.id = id;
    pointer.element = &void_type;
    pointer.storage = StorageClass(module[id][0]);
    pointer.stride = module.decoration(id, Decoration::ArrayStride).value_or(0);
    by_id_[id] = pointers_[id] = &pointer;
  }
}

void Types::declare(Id id, const ConstantReader& constant) {
  if (pointers_[id]) {
    pointers_[id]->element = &(*this)[module_[id][1]];
    return;
  }
  Type type = build(id, constant);
  if (type.depth > max_type_depth) throw CannotRun("its types are nested too deeply");
  type.op = module_[id].op;
  type.id = id;
  by_id_[id] = &keep(type);
}

Type& Types::keep(const Type& type) {
  if (type.cells != 0 && type.cells <= max_value_cells) walkable_parts_ += type.parts;
  if (walkable_parts_ > max_walkable_parts || storage_.size() > size_t{4} * module_.size())
    throw CannotRun("its types are too large");
  Type& kept = storage_.emplace_back(type);
  kept.leaf_cache = &leaf_caches_.emplace_back();
  return kept;
}

Type Types::build(Id id, const ConstantReader& constant) {
  const Statement& s = module_[id];
  const Type& first = (*this)[s[0]];
  switch (s.op) {
    case Op::TypeVoid:
    case Op::TypeFunction:
    case Op::TypeForwardPointer: return {};
    case Op::TypeBool: return scalar_type(Scalar::Bool);
    case Op::TypeInt: return scalar_type(integer_scalar(s[0]));
    case Op::TypeFloat: return scalar_type(float_scalar(s));
    case Op::TypeVector: return vector_of(first, s[1]);
    case Op::TypeVectorIdEXT: return vector_of(first, constant(s[1]));
    case Op::TypeMatrix: return sequence_of(first, s[1], first.size);
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV: return cooperative_matrix_of(first, constant(s[2]), constant(s[3]));
    case Op::TypeRuntimeArray: return build_array(id, 0);
    case Op::TypeArray:
      if (constant(s[1]) == 0) throw CannotRun("an array has no elements");
      return build_array(id, constant(s[1]));
    case Op::TypeStruct: return build_struct(id);
    case Op::TypeImage: {
      Type image = handles(1);
      image.dim = Dim(s[1]);
      image.arrayed = s[3] != 0;
      image.is_storage_image = s[5] != 1 && image.dim != Dim::SubpassData;
      return image;
    }
    case Op::TypeSampledImage: {
      Type pair = handles(2);
      pair.element = &first;
      return pair;
    }
    // These hold a Digest of all that was done to them.
    case Op::TypeRayQueryKHR:
    case Op::TypeHitObjectNV:
    case Op::TypeHitObjectEXT: return handles(2);
    default: return handles(1);
  }
}

Type Types::build_array(Id id, uint64_t length) const {
  const Type& element = (*this)[module_[id][0]];
  if (const std::optional<Word> stride = module_.decoration(id, Decoration::ArrayStride)) {
    return sequence_of(element, length, *stride);
  }
  // Blocks of inputs and outputs have no offsets, and lie in ordinary memory.
  const bool is_buffer =
      (module_.has(element.id, Decoration::Block) || module_.has(element.id, Decoration::BufferBlock)) &&
      module_.has(element.id, Decoration::Offset, 0) && !module_.has(element.id, Decoration::BuiltIn, 0);
  return sequence_of(element, length, is_buffer ? descriptor_stride : element.size);
}

Type Types::build_struct(Id id) {
  const std::span<const Word> member_ids = module_[id].words;
  const bool packed = module_.has(id, Decoration::CPacked);
  bool explicit_layout = true;
  for (Word i = 0; i < member_ids.size(); ++i) explicit_layout &= module_.has(id, Decoration::Offset, i);

  Type type;
  std::vector<Member>& members = member_lists_.emplace_back();
  for (Word i = 0; i < member_ids.size(); ++i) {
    const Type* member = &(*this)[member_ids[i]];
    if (const std::optional<Word> stride = module_.decoration(id, Decoration::MatrixStride, i)) {
      member = with_matrix_layout(*member, *stride, module_.has(id, Decoration::RowMajor, i));
    }
    const uint64_t alignment = packed ? 1 : member->alignment;
    const uint64_t offset =
        explicit_layout ? module_.decoration(id, Decoration::Offset, i).value_or(0) : align_up(type.size, alignment);
    members.push_back({member, offset, type.cells});
    type.cells = std::min(type.cells + member->cells, max_value_cells + 1);
    type.size = std::min(std::max(type.size, offset + member->size), max_size);
    type.alignment = std::max(type.alignment, alignment);
    type.depth = std::max(type.depth, member->depth + 1);
    type.parts = std::min(type.parts + member->parts, max_size);
  }
  type.members = members;
  type.size = align_up(type.size, type.alignment);
  return type;
}

// A matrix's layout is written on the member that encloses it, so each such member gets a type of its own.
const Type* Types::with_matrix_layout(const Type& type, uint64_t stride, bool row_major) {
  if (!type.is_array() && (type.op != Op::TypeMatrix || type.element->op != Op::TypeVector)) return &type;
  Type& copy = keep(type);
  if (type.is_array()) {
    copy.element = with_matrix_layout(*type.element, stride, row_major);
  } else if (row_major) {
    Type& column = keep(*type.element);
    column.stride = std::max<uint64_t>(stride, 1);
    copy.element = &column;
    copy.stride = byte_size(type.scalar);
    copy.size = stride * column.length;
  } else {
    copy.stride = std::max<uint64_t>(stride, 1);
    copy.size = capped_product(stride, type.length, max_size);
  }
  return &copy;
}

}  // namespace hone::check
