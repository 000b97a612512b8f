// Moves the members of a named struct to the lowest offsets that a layout rule allows.
//
//   std140: struct { vec3: Offset 16, float: Offset 64 }   =>   struct { vec3: Offset 0, float: Offset 12 }
//
// Only that struct's offsets change, since strides and inner structs may serve other blocks too. So a member takes the
// room that its decorations say where that is more than the rule's. No member moves up, so what holds the struct fits.
#include "grammar/operand_walk.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/names.h"
#include "ir/types.h"
#include "ir/value_map.h"
#include "passes/module/conversions.h"

namespace hone {
namespace {

enum class Packing : uint8_t { Std140, Std430, Cbuffer, Scalar };

struct PackingName {
  std::string_view name;
  Packing packing;
};

// The second of each pair allows explicit offsets in the source, which makes no difference to the lowest ones.
constexpr PackingName packing_names[] = {
    {"std140", Packing::Std140},       {"std140EnhancedLayout", Packing::Std140},
    {"std430", Packing::Std430},       {"std430EnhancedLayout", Packing::Std430},
    {"hlslCbuffer", Packing::Cbuffer}, {"hlslCbufferPackOffset", Packing::Cbuffer},
    {"scalar", Packing::Scalar},       {"scalarEnhancedLayout", Packing::Scalar},
};

/// The struct's name, which may hold colons itself, and the rule.
PackingName parse_packing(std::string_view value) {
  const size_t colon = value.rfind(':');
  const auto* const rule = std::ranges::find(packing_names, value.substr(colon + 1), &PackingName::name);
  if (colon != std::string_view::npos && colon != 0 && rule != std::end(packing_names))
    return {value.substr(0, colon), rule->packing};
  std::string message = "--struct-packing takes NAME:RULE, and the rules are";
  for (const PackingName& known : packing_names) message += " " + std::string(known.name);
  throw InputError(message);
}

class StructPacker {
 public:
  StructPacker(Module& module, Packing packing) : module_(module), packing_(packing) {}

  /// The structs that it holds must have been measured.
  void measure(Type type, bool keep_declared_offsets) {
    const Vector<Member> members = members_of(type);
    Room whole{0, least_aggregate_alignment()};
    uint64_t next = 0;
    offsets_.clear();
    for (const Member& member : members) {
      const Room room = room_for(member);
      uint64_t offset = align(next, room.alignment);
      const bool straddles = room.size != 0 && offset / register_size != (offset + room.size - 1) / register_size;
      if (packing_ == Packing::Cbuffer && straddles) offset = align(offset, register_size);
      if (keep_declared_offsets) offset = std::max<uint64_t>(offset, member.offset.value_or(0));
      offsets_.push_back(offset);
      whole = {std::min(offset + room.size, unbounded), std::max(whole.alignment, room.alignment)};
      next = module_.op(member.type) == Op::TypeStruct ? align(whole.size, room.alignment) : whole.size;
    }
    sizes_.set(type, static_cast<uint32_t>(whole.size));
    alignments_.set(type, static_cast<uint32_t>(whole.alignment));
  }

  void pack(Type type, const std::string& name) {
    measure(type, false);
    const Vector<Member> members = members_of(type);
    for (uint32_t i = 0; i < members.size(); ++i) {
      const std::string member = "cannot pack '" + name + "': member " + std::to_string(i);
      if (!members[i].offset) throw InputError(member + " has no offset");
      if (offsets_[i] > *members[i].offset)
        throw InputError(member + " would have to move up from offset " + std::to_string(*members[i].offset));
    }
    module_.for_each_annotation(type, [&](Value annotation) {
      const Inst& inst = module_[annotation];
      if (inst.op != Op::MemberDecorate || inst.literal_as<spv::Decoration>(1) != spv::Decoration::Offset) return;
      if (inst.literal(0) < offsets_.size())
        module_.literals_to_fill(annotation)[2] = static_cast<Word>(offsets_[inst.literal(0)]);
    });
    module_.note_change();
  }

 private:
  static constexpr uint64_t register_size = 16;
  static constexpr uint64_t unbounded = UINT32_MAX;  // the size of what no member can follow

  struct Room {
    uint64_t size;
    uint64_t alignment;
  };

  struct Member {
    Type type;
    std::optional<Word> offset{};
    Word matrix_stride = 0;
    bool is_row_major = false;
  };

  static uint64_t align(uint64_t offset, uint64_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
  }

  uint64_t least_aggregate_alignment() const {
    return packing_ == Packing::Std140 || packing_ == Packing::Cbuffer ? register_size : 1;
  }

  Vector<Member> members_of(Type type) const {
    Vector<Member> members(module_.arena());
    for (const Type member : module_[type].ids()) members.push_back({member});
    module_.for_each_annotation(type, [&](Value annotation) {
      const Inst& inst = module_[annotation];
      if (inst.op != Op::MemberDecorate || inst.literal(0) >= members.size()) return;
      Member& member = members[inst.literal(0)];
      const auto decoration = inst.literal_as<spv::Decoration>(1);
      if (decoration == spv::Decoration::Offset) member.offset = inst.literal(2);
      if (decoration == spv::Decoration::MatrixStride) member.matrix_stride = inst.literal(2);
      member.is_row_major |= decoration == spv::Decoration::RowMajor;
    });
    return members;
  }

  Room room_for(const Member& member) const {
    Vector<Type> arrays(module_.arena());
    Type type = member.type;
    for (; module_.op(type) == Op::TypeArray || module_.op(type) == Op::TypeRuntimeArray; type = module_[type].id(0))
      arrays.push_back(type);
    Room room = element_room(type, member);
    for (const Type array : reversed(arrays)) {
      const Inst* const stride = find_decoration(module_, array, spv::Decoration::ArrayStride);
      room = sequence_room(room, length_of(array), stride ? stride->literal(1) : 0, module_.op(type) == Op::TypeStruct);
    }
    return room;
  }

  /// A specialization constant counts with its default, as it did for the front end.
  uint64_t length_of(Type array) const {
    if (module_.op(array) == Op::TypeRuntimeArray) return unbounded;
    const Inst& length = module_[module_[array].id(1)];
    if (length.op == Op::SpecConstant && length.literals().size() == 1) return length.literal(0);
    return member_count(module_, array) != 0 ? member_count(module_, array) : unbounded;
  }

  Room element_room(Type type, const Member& member) const {
    const Inst& inst = module_[type];
    if (inst.op == Op::TypeStruct) return {sizes_[type], std::max(alignments_[type], 1U)};
    if (inst.op != Op::TypeMatrix) return vector_room(type, is_vector(module_, type) ? inst.literal(0) : 1);
    const uint32_t columns = inst.literal(0);
    const uint32_t rows = member_count(module_, inst.id(0));
    const Room vector = vector_room(inst.id(0), member.is_row_major ? columns : rows);
    return sequence_room(vector, member.is_row_major ? rows : columns, member.matrix_stride, false);
  }

  /// For `count` of the components of `type`.
  Room vector_room(Type type, uint64_t count) const {
    const Inst& scalar = module_[scalar_type(module_, type)];
    const bool is_address = scalar.op == Op::TypePointer || scalar.op == Op::TypeUntypedPointerKHR;
    if (!is_address && (scalar.op == Op::TypeBool || !is_scalar_type(scalar))) return {unbounded, 1};
    const uint64_t size = is_address ? 8 : (scalar.literal(0) + 7) / 8;
    return {std::min(size * count, unbounded),
            packing_ == Packing::Scalar || count < 2 ? size : size * (count == 2 ? 2 : 4)};
  }

  /// For the elements of an array, or the vectors of a matrix.
  Room sequence_room(Room element, uint64_t count, uint64_t declared_stride, bool holds_structs) const {
    const uint64_t alignment = std::max(element.alignment, least_aggregate_alignment());
    const uint64_t stride = std::min(std::max(align(element.size, alignment), declared_stride), unbounded);
    // In a cbuffer the next member may fill the last register.
    const bool ends_short = packing_ == Packing::Cbuffer && !holds_structs && count != 0;
    return {std::min(ends_short ? stride * (count - 1) + element.size : stride * count, unbounded), alignment};
  }

  Module& module_;
  Packing packing_;
  ValueMap<uint32_t> sizes_{module_};  // of structs
  ValueMap<uint32_t> alignments_{module_};
  Vector<uint64_t> offsets_{module_.arena()};  // of the members of the struct last measured
};

}  // namespace

void check_struct_packing(std::string_view value) { parse_packing(value); }

void pack_struct(Module& module, const Request& request) {
  const PackingName wanted = parse_packing(request.value);
  const std::string name(wanted.name);
  StructPacker packer(module, wanted.packing);
  // A front end gives one name to a struct in a block and to its twin without a layout.
  Vector<Type> named(module.arena());
  for (const Value global : module.globals) {
    if (module.op(global) != Op::TypeStruct) continue;
    packer.measure(global, true);
    if (name_of(module, global) == name) named.push_back(global);
  }
  if (named.empty()) throw InputError("no struct is named '" + name + "' (--strip-debug removes names first of all)");
  const auto has_layout = [&](Type type) { return any_member_has(module, type, spv::Decoration::Offset); };
  const Type* const laid_out = std::ranges::find_if(named, has_layout);
  if (laid_out != named.end()) packer.pack(*laid_out, name);
}

}  // namespace hone
