#include "analysis/places.h"

#include "analysis/cache.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace hone {
namespace {

// What lies deeper is known only by its region. Each question about a place costs its depth.
constexpr unsigned max_place_depth = 40;
constexpr unsigned max_offsets_added = 8;

constexpr std::array<Place, 12> region_parents = [] {
  using enum Place;
  return std::array{None, None, None, None, Exposed, Exposed, Exposed, External, External, External, External, Buffers};
}();

Place region_of_storage(spv::StorageClass storage) {
  using enum spv::StorageClass;
  switch (storage) {
    case UniformConstant:
    case Input:
    case PushConstant:
    case ShaderRecordBufferKHR: return Place::None;
    case Function: return Place::Locals;
    case Private: return Place::Private;
    case Output: return Place::Outputs;
    case Workgroup: return Place::Workgroup;
    case Uniform:
    case StorageBuffer:
    case PhysicalStorageBuffer:
    case CrossWorkgroup: return Place::Buffers;
    case RayPayloadKHR:
    case IncomingRayPayloadKHR:
    case CallableDataKHR:
    case IncomingCallableDataKHR:
    case HitAttributeKHR:
    case TaskPayloadWorkgroupEXT: return Place::Payloads;
    default: return Place::Exposed;
  }
}

bool is_array_type(Op op) { return op == Op::TypeArray || op == Op::TypeRuntimeArray; }

bool takes_any_index(Op op) {
  return is_array_type(op) || op == Op::TypeVector || op == Op::TypeMatrix || op == Op::TypeVectorIdEXT ||
         op == Op::TypeCooperativeMatrixKHR || op == Op::TypeCooperativeMatrixNV;
}

}  // namespace

Places::Places(Function& function)
    : module_(function.module()),
      nodes_(function.arena()),
      children_(function.arena(), 0),
      known_(module_),
      is_sealed_(module_),
      is_searched_(module_),
      pending_(function.arena()) {
  nodes_.reserve(2 * region_parents.size());
  for (const Place parent : region_parents) {
    const uint32_t number = nodes_.size();
    const auto depth = static_cast<uint8_t>(number == 0 ? 0 : node(parent).depth + 1);
    nodes_.push_back({number, {}, {}, parent, Place{number}, depth, false, false});
  }
  if (!function.has_variables()) return;
  for (const Local& local : local_uses(function).locals) is_sealed_.set(local.variable, local.escapes ? 0 : 1);
}

Place Places::add(Place parent, Index index, Type type, bool overlaps) {
  const Node above = node(parent);
  const bool holds_blocks = above.holds_blocks && is_array_type(module_.op(type));
  nodes_.push_back({index.offset, index.base, type, parent, above.region, static_cast<uint8_t>(above.depth + 1),
                    overlaps, holds_blocks});
  return Place{nodes_.size() - 1};
}

Place Places::child(Place parent, Index index, Type type) {
  const uint64_t key = uint64_t{index.base.index} << 32 | static_cast<uint32_t>(parent);
  uint32_t& found = children_.find(mix_hash(mix_hash(0, key), index.offset), [&](uint32_t number) {
    const Node& other = nodes_[number];
    return other.parent == parent && other.base == index.base && other.offset == index.offset;
  });
  if (found == 0) found = static_cast<uint32_t>(add(parent, index, type, node(parent).holds_blocks));
  return Place{found};
}

Place Places::member(Place whole, uint32_t index) {
  const Type part = member_type(module_, type(whole), index);
  return part && node(whole).depth < max_place_depth ? child(whole, {{}, index}, part) : Place::None;
}

Place Places::of(Value pointer) {
  for (; known_[pointer] == 0 && is_access_chain(module_.op(pointer)); pointer = module_.operand(pointer, 0))
    pending_.push_back(pointer);
  Place place = known_[pointer] != 0 ? Place{known_[pointer] - 1} : of_root(pointer);
  known_.set(pointer, static_cast<uint32_t>(place) + 1);
  while (!pending_.empty()) {
    pointer = pending_.pop_back();
    place = of_chain(pointer, place);
    known_.set(pointer, static_cast<uint32_t>(place) + 1);
  }
  return place;
}

Place Places::of_root(Value pointer) {
  const Inst& inst = module_[pointer];
  const Inst& pointer_type = module_[inst.type];
  if (pointer_type.op != Op::TypePointer && pointer_type.op != Op::TypeUntypedPointerKHR) return Place::Exposed;
  const auto storage = pointer_type.literal_as<spv::StorageClass>(0);
  const Type type = pointee(module_, inst.type);
  const Index identity = root_index(pointer);
  const Place region = region_of_storage(storage);
  if (is_sealed_[pointer]) return add(Place::Sealed, identity, type, false);
  if (inst.has(Flag::ReadOnly) && type) {
    const Place place = add(Place::Constant, identity, type, false);
    nodes_.back().holds_blocks = region == Place::Buffers && is_array_type(module_.op(type));
    return place;
  }

  if (region == Place::None || !type || (region == Place::Exposed && storage != spv::StorageClass::Generic))
    return region;
  const bool is_own = region == Place::Locals || region == Place::Private;
  if (!is_own && (has_decoration(module_, pointer, spv::Decoration::Coherent) || holds_coherent(type))) return region;
  if (inst.op == Op::Variable) return of_variable(pointer, region, type);

  // Any other pointer may lead anywhere in its region. In a shader that includes memory that is declared coherent,
  // unless it is the address of a whole block, whose type says so.
  if (storage == spv::StorageClass::PhysicalStorageBuffer)
    return module_.op(type) == Op::TypeStruct ? add(Place::Unrestricted, identity, type, true) : region;
  return is_own || module_.has(Feature::PhysicalPointers) ? add(region, identity, type, true) : region;
}

Place Places::of_variable(Value variable, Place region, Type type) {
  const Index identity = root_index(variable);
  const Type block = without_arrays(module_, type);
  if (region != Place::Buffers) {
    const bool is_overlaid = region == Place::Workgroup && has_decoration(module_, block, spv::Decoration::Block);
    return add(region, identity, type,
               is_overlaid || region == Place::Payloads || has_decoration(module_, variable, spv::Decoration::Aliased));
  }
  const bool is_restricted = has_decoration(module_, variable, spv::Decoration::Restrict) ||
                             all_members_have(module_, block, spv::Decoration::Restrict);
  const Place place = add(is_restricted ? Place::Buffers : Place::Unrestricted, identity, type, !is_restricted);
  nodes_.back().holds_blocks = block != type && !module_.has(Feature::PhysicalPointers);
  return place;
}

Place Places::of_chain(Value chain, Place base) {
  if (is_region(base)) return base;
  const std::span<const Value> indices = module_.operands(chain).subspan(1);
  const Type target = pointee(module_, module_.type(chain));
  if (node(base).depth + indices.size() > max_place_depth) return region(base);

  // In a kernel an index can run past its array, into the rest of the object.
  if (module_.has(Feature::PhysicalPointers) && !type_after_constant_indices(module_, type(base), indices)) {
    while (!is_region(parent(base))) base = parent(base);
    return target ? add(base, {chain, 0}, target, true) : region(base);
  }

  // Drivers clamp the indices of an invocation's own arrays, and shaders rely on it. Then a[i + 1] can be a[i].
  const bool is_clamped =
      region(base) == Place::Sealed || region(base) == Place::Locals || region(base) == Place::Private;
  Place place = base;
  for (const Value operand : indices) {
    Index index = split_index(operand);
    if (is_clamped && index.base) index = {operand, 0};
    const Type around = type(place);
    Type part{};
    if (takes_any_index(module_.op(around))) {
      part = module_[around].id(0);
    } else if (!index.base) {
      part = member_type(module_, around, index.offset);
    }
    if (!part) return region(base);
    place = child(place, index, part);
  }
  return type(place) == target ? place : region(base);
}

Places::Index Places::split_index(Value index) const {
  const Inst& type = module_[module_.type(index)];
  if (type.op != Op::TypeInt || type.literal(0) - 1 >= 64) return {index, 0};
  const auto is_as_wide = [&](Value other) {
    const Inst& other_type = module_[module_.type(other)];
    return other_type.op == Op::TypeInt && other_type.literal(0) == type.literal(0);
  };

  uint64_t offset = 0;
  for (unsigned added = 0; index && added < max_offsets_added; ++added) {
    const Inst& inst = module_[index];
    if (const std::optional<uint64_t> bits = integer_value(module_, index)) {
      offset += *bits;
      index = {};
    } else if (inst.op == Op::IAdd || inst.op == Op::ISub) {
      const std::span<const Value> terms = module_.operands(inst);
      const size_t side = inst.op == Op::IAdd && integer_value(module_, terms[0]) ? 0 : 1;
      const std::optional<uint64_t> term = integer_value(module_, terms[side]);
      if (!term || !is_as_wide(terms[1 - side])) break;
      offset += inst.op == Op::IAdd ? *term : 0 - *term;
      index = terms[1 - side];
    } else if (inst.op == Op::Bitcast && is_as_wide(module_.operand(index, 0))) {
      index = module_.operand(index, 0);
    } else {
      break;
    }
  }
  return {index, static_cast<uint64_t>(sign_extend(offset, type.literal(0)))};
}

bool Places::holds_coherent(Type type) {
  Vector<Type> unsearched(module_.arena(), 1, type);
  while (!unsearched.empty()) {
    const Type next = unsearched.pop_back();
    const Inst& inst = module_[next];
    if (is_array_type(inst.op)) unsearched.push_back(inst.id(0));
    if (inst.op != Op::TypeStruct || is_searched_[next]) continue;
    is_searched_.set(next, 1);
    if (any_member_has(module_, next, spv::Decoration::Coherent)) {
      is_searched_.clear();
      return true;
    }
    unsearched.append(inst.ids());
  }
  return false;
}

std::optional<uint32_t> Places::position(Place place) const {
  const Node& part = node(place);
  if (part.base || whole(place) == Place::None || part.offset >= member_count(module_, type(part.parent)))
    return std::nullopt;
  return static_cast<uint32_t>(part.offset);
}

Place Places::fixed_around(Place place) const {
  Place fixed = place;
  for (; !is_region(place); place = parent(place)) {
    if (node(place).base) fixed = parent(place);
  }
  return fixed;
}

bool Places::may_overlap(Place a, Place b) const {
  while (node(a).depth > node(b).depth) a = parent(a);
  while (node(b).depth > node(a).depth) b = parent(b);
  bool are_apart = false;
  for (; a != b; a = parent(a), b = parent(b)) {
    const Node& left = node(a);
    const Node& right = node(b);
    // What overlaps may do so at any distance, so that nothing below it tells the two apart.
    are_apart =
        !left.overlaps && !right.overlaps && (are_apart || (left.base == right.base && left.offset != right.offset));
  }
  return !are_apart;
}

}  // namespace hone
