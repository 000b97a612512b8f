#include "check/load/ports.h"

#include <algorithm>

namespace hone::check {
namespace {

constexpr size_t max_ports = 1 << 18;

/// What a variable, or a member, says about all that is in it.
struct Qualifiers {
  bool is_flat = false;
  uint8_t sampling = 0;
  bool is_captured = false;

  [[nodiscard]] Qualifiers with(const Module& module, Id target, Word member = Module::whole) const {
    const auto has = [&](Decoration kind) { return module.has(target, kind, member); };
    const int own_sampling = (has(Decoration::NoPerspective) ? 1 : 0) | (has(Decoration::Centroid) ? 2 : 0) |
                             (has(Decoration::Sample) ? 4 : 0);
    return {is_flat || has(Decoration::Flat) || has(Decoration::PerVertexKHR) || has(Decoration::PerPrimitiveEXT),
            static_cast<uint8_t>(sampling | own_sampling), is_captured || has(Decoration::Offset)};
  }
};

class PortLister {
 public:
  PortLister(const Program& program, const Variable& variable, const Launch& launch)
      : module_(program.module()), variable_(variable), launch_(launch), address_(program.constant(variable.id).bits) {}

  /// For variables whose scalars are told apart by their order alone.
  std::vector<Port> in_order(Place place) && {
    add_leaves(*variable_.type, address_, place);
    return std::move(ports_);
  }

  std::vector<Port> by_location() && {
    const Type& type = *variable_.type;
    if (type.leaves().empty()) return {};
    if (!is_per_vertex()) {
      add_element(type, address_, 0);
    } else {
      for (uint64_t i = 0; i < type.length; ++i) add_element(*type.element, address_ + i * type.stride, i);
    }
    return std::move(ports_);
  }

 private:
  [[nodiscard]] bool has(Decoration kind) const { return module_.has(variable_.id, kind); }

  // Such a variable's outermost array takes no locations.
  [[nodiscard]] bool is_per_vertex() const {
    const Type& type = *variable_.type;
    if (!type.is_array() || has(Decoration::Patch) || module_.has(type.element->id, Decoration::Patch, 0)) return false;
    const bool is_mesh = launch_.is(ExecutionModel::MeshEXT) || launch_.is(ExecutionModel::MeshNV);
    if (launch_.is(ExecutionModel::TessellationControl) || has(Decoration::PerVertexKHR)) return true;
    if (variable_.storage == StorageClass::Output) return is_mesh;
    return launch_.is(ExecutionModel::TessellationEvaluation) || launch_.is(ExecutionModel::Geometry);
  }

  void add_element(const Type& type, Address address, uint64_t vertex) {
    if (const std::optional<Word> built_in = module_.decoration(variable_.id, Decoration::BuiltIn)) {
      return add_leaves(type, address, {.kind = Place::BuiltIn, .number = *built_in, .element = vertex});
    }
    location_ = module_.decoration(variable_.id, Decoration::Location).value_or(0);
    // The second source of a blend, and other streams, use the same locations again.
    const uint64_t layer = module_.decoration(variable_.id, Decoration::Index).value_or(0) +
                           module_.decoration(variable_.id, Decoration::Stream).value_or(0);
    add_located(type, address, vertex | layer << 32,
                module_.decoration(variable_.id, Decoration::Component).value_or(0),
                Qualifiers().with(module_, variable_.id));
  }

  void add_located(const Type& type, Address address, uint64_t vertex, uint32_t component, Qualifiers qualifiers) {
    if (type.cells == 0) return;
    if (type.op == Op::TypeStruct) {
      for (Word i = 0; i < type.members.size(); ++i) add_member(type, i, address, vertex, qualifiers);
    } else if (type.has_elements() && type.op != Op::TypeVector) {
      for (uint64_t i = 0; i < type.length; ++i) {
        add_located(*type.element, address + i * type.stride, vertex, component, qualifiers);
      }
    } else {
      for (const Leaf& leaf : type.leaves()) {
        const Place place{
            .kind = Place::Location, .number = location_ + component / 4, .element = vertex, .index = component % 4};
        ports_.push_back({place, address + leaf.offset, leaf.scalar, !qualifiers.is_flat && is_float(leaf.scalar),
                          qualifiers.sampling, qualifiers.is_captured});
        component += bit_width(leaf.scalar) == 64 ? 2 : 1;
      }
      location_ += (component + 3) / 4;
    }
  }

  void add_member(const Type& block, Word index, Address address, uint64_t vertex, Qualifiers qualifiers) {
    const Member& member = block.members[index];
    const auto decoration = [&](Decoration kind) { return module_.decoration(block.id, kind, index); };
    if (const std::optional<Word> built_in = decoration(Decoration::BuiltIn)) {
      return add_leaves(*member.type, address + member.offset,
                        {.kind = Place::BuiltIn, .number = *built_in, .element = vertex});
    }
    location_ = decoration(Decoration::Location).value_or(location_);
    add_located(*member.type, address + member.offset, vertex, decoration(Decoration::Component).value_or(0),
                qualifiers.with(module_, block.id, index));
  }

  void add_leaves(const Type& type, Address address, Place place) {
    for (const Leaf& leaf : type.leaves()) {
      ports_.push_back({place, address + leaf.offset, leaf.scalar, is_float(leaf.scalar)});
      ++place.index;
    }
  }

  const Module& module_;
  const Variable& variable_;
  const Launch& launch_;
  Address address_;
  uint32_t location_ = 0;
  std::vector<Port> ports_;
};

void append(std::vector<Port>& ports, const std::vector<Port>& more) {
  ports.insert(ports.end(), more.begin(), more.end());
  if (ports.size() > max_ports) throw CannotRun("its interface is too large");
}

uint64_t hash_of(const std::string& text) {
  uint64_t hashed = 0;
  for (const char letter : text) hashed = hash(hashed, static_cast<unsigned char>(letter));
  return hashed;
}

}  // namespace

void add_ports(const Program& program, const Variable& variable, Launch& launch) {
  const Module& module = program.module();
  const auto add_payload = [&](bool is_input, bool is_output) {
    const Place place{.kind = Place::Payload, .number = static_cast<uint32_t>(variable.storage)};
    const std::vector<Port> ports = PortLister(program, variable, launch).in_order(place);
    if (is_input) append(launch.inputs, ports);
    if (is_output) append(launch.outputs, ports);
  };

  if (variable.storage == StorageClass::Output) {
    append(launch.outputs, PortLister(program, variable, launch).by_location());
  } else if (variable.storage == StorageClass::Input || module.has(variable.id, Decoration::BuiltIn)) {
    append(launch.inputs, PortLister(program, variable, launch).by_location());
  } else if (variable.storage == StorageClass::IncomingRayPayloadKHR ||
             variable.storage == StorageClass::IncomingCallableDataKHR) {
    add_payload(true, true);
  } else if (variable.storage == StorageClass::HitAttributeKHR) {
    add_payload(!launch.is(ExecutionModel::IntersectionKHR), launch.is(ExecutionModel::IntersectionKHR));
  } else if (variable.storage == StorageClass::TaskPayloadWorkgroupEXT) {
    add_payload(!launch.is(ExecutionModel::TaskEXT), launch.is(ExecutionModel::TaskEXT));
  } else if (const std::optional<Linkage> linkage = module.linkage(variable.id);
             linkage && variable.storage == StorageClass::Private) {
    const std::vector<Port> ports =
        PortLister(program, variable, launch).in_order({.kind = Place::Linked, .element = hash_of(linkage->name)});
    append(launch.inputs, ports);
    append(launch.outputs, ports);
  }
}

}  // namespace hone::check
