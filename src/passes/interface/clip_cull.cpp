// Packs the clip distances and the cull distances that follow them into one array.
//
//   gl_CullDistance[i] = x;      =>      packed[clip_count + i] = x;  ...  gl_CullDistance[0] = packed[clip_count]; ...
//
// The packed array is Private. Outputs are copied from it wherever a vertex is finished, and inputs to it at the start.
// What other invocations see, or what is needed as a pointer, cannot go through a copy, and stays where it is.
//
// On request vec4 varyings then take the place of the built-ins, by a change of each access.
#include "ir/constants.h"
#include "ir/decorations.h"
#include "passes/interface/conversions.h"
#include "passes/interface/distances.h"
#include "passes/interface/entry_points.h"
#include "passes/interface/reporting.h"
#include "passes/interface/splitter.h"
#include "support/parse_number.h"

namespace hone {
namespace {

constexpr const char* clip_cull_conversion = "lower-clip-cull-distances";
constexpr uint32_t distances_per_varying = 4;
constexpr uint32_t max_copied_vertices = 256;

struct VaryingRequest {
  uint32_t location = 0;
  std::optional<std::array<uint32_t, 2>> sizes{};  // to leave room for, whatever this stage declares
};

VaryingRequest parse_varying_request(std::string_view value) {
  std::array<uint32_t, 3> numbers{};
  size_t count = 0;
  bool is_sound = true;
  for (size_t start = 0; is_sound && start <= value.size(); ++count) {
    const size_t end = std::min(value.find(':', start), value.size());
    const std::optional<uint32_t> number = parse_number(value.substr(start, end - start));
    is_sound = number && count < numbers.size() && *number <= (count == 0 ? max_locations / 2 : max_distances);
    if (is_sound) numbers[count] = *number;
    start = end + 1;
  }
  if (!is_sound || count == 2) {
    throw InputError("--lower-clip-cull-distances takes LOCATION or LOCATION:CLIP_COUNT:CULL_COUNT, not '" +
                     std::string(value) + "'");
  }
  if (count == 1) return {.location = numbers[0]};
  return {.location = numbers[0], .sizes = std::array{numbers[1], numbers[2]}};
}

/// Where the distances of a pair go.
struct PackedDistances {
  Value variable{};  // none if they stay
  std::array<uint32_t, 2> sizes{};

  uint32_t first(const DistanceArray& array) const { return array.is_cull ? sizes[0] : 0; }
  uint32_t total() const { return sizes[0] + sizes[1]; }
};

/// One move of all distances: to Private arrays, or with a `VaryingRequest` to varyings.
class DistancePacker final : Relocation {
 public:
  DistancePacker(Module& module, const StageInterface& surveyed, const Distances& distances,
                 std::optional<VaryingRequest> varyings)
      : module_(module),
        surveyed_(surveyed),
        distances_(distances),
        varyings_(varyings),
        relocator_(module, surveyed, "lower"),
        packed_(module.arena()) {}

  void pack_privately(bool takes_inputs) {
    for (const DistancePair& pair : distances_.pairs()) {
      PackedDistances packed{.sizes = sizes_of(pair)};
      if (pair.is_copyable() && (takes_inputs || pair.any().variable->is_output)) {
        packed.variable = add_private_array(pair, packed);
      }
      packed_.push_back(packed);
    }
    move_accesses();
    for (const DistanceArray& array : distances_.arrays()) {
      if (destination(array)) add_copies(array);
    }
  }

  /// The blocks that held distances have been split.
  void pack_into_varyings() {
    for (const DistancePair& pair : distances_.pairs()) {
      PackedDistances packed{.sizes = varyings_->sizes.value_or(sizes_of(pair))};
      packed.variable = add_varying(pair, packed);
      packed_.push_back(packed);
    }
    move_accesses();
    for (const DistanceArray& array : distances_.arrays()) {
      if (array.member) continue;
      // Code that no entry point reaches can still name one that has not moved.
      const auto is_code = [](const StageAccess& access) { return access.kind != StageAccess::Debug; };
      const bool is_still_named = !array.pair && std::ranges::any_of(surveyed_.accesses(*array.variable), is_code);
      if (!is_still_named) relocator_.retire(*array.variable, {});
    }
  }

  void report(Result& result) const {
    for (const DistanceArray& array : distances_.arrays()) {
      if (!array.pair) continue;
      const PackedDistances& packed = packed_[*array.pair];
      const StageVariable& variable = *array.variable;
      InterfaceEntry entry = start_entry(clip_cull_conversion, variable);
      entry.from.name =
          array.member ? member_name(module_, variable.per_vertex, *array.member) : name_of(module_, variable.value);
      entry.from.built_in =
          static_cast<uint32_t>(array.is_cull ? spv::BuiltIn::CullDistance : spv::BuiltIn::ClipDistance);
      entry.to = packed.variable ? place_of_stage_variable(module_, packed.variable) : entry.from;
      entry.first = packed.variable ? packed.first(array) : 0;
      entry.count = member_count(module_, array.type);
      if (variable.is_arrayed) entry.strides.push_back(packed.variable ? row_size(packed) : entry.count);
      if (array.member) entry.path.push_back(*array.member);
      result.interface_map.push_back(std::move(entry));
    }
  }

 private:
  Value destination(const DistanceArray& array) const { return array.pair ? packed_[*array.pair].variable : Value{}; }
  Type float_of(const DistanceArray& array) const { return module_[array.type].id(0); }

  uint32_t row_size(const PackedDistances& packed) const {
    const uint32_t unit = varyings_ ? distances_per_varying : 1;
    return (packed.total() + unit - 1) / unit * unit;
  }

  std::array<uint32_t, 2> sizes_of(const DistancePair& pair) const {
    const auto size = [&](const DistanceArray* array) { return array ? member_count(module_, array->type) : 0; };
    return {size(pair.arrays[0]), size(pair.arrays[1])};
  }

  Value declare(const StageVariable& model, Type row, spv::StorageClass storage, Value initializer = {}) {
    const Type type = model.is_arrayed ? array_of(module_, row, module_[model.type].id(1)) : row;
    const Value variable = add_stage_variable(module_, type, storage, initializer);
    const std::string text = model.is_output ? "clip_cull_out" : "clip_cull_in";
    set_name(module_, variable, storage == spv::StorageClass::Private ? text : text + "_varying");
    return variable;
  }

  Value add_private_array(const DistancePair& pair, const PackedDistances& packed) {
    const StageVariable& model = *pair.any().variable;
    if (model.is_arrayed && member_count(module_, model.type) - 1 >= max_copied_vertices) {
      distances_.refuse(pair.any(), "the number of its vertices is not known, or is too large");
    }
    const Type row = array_of(module_, float_of(pair.any()), index_constant(module_, packed.total()));
    return declare(model, row, spv::StorageClass::Private, packed_initializer(pair, row));
  }

  Value packed_initializer(const DistancePair& pair, Type row) {
    const auto is_initialized = [](const DistanceArray* array) { return array && array->variable->initializer; };
    if (!std::ranges::any_of(pair.arrays, is_initialized)) return {};
    Vector<Value> elements(module_.arena());
    for (const DistanceArray* array : pair.arrays) {
      if (!array) continue;
      Value whole = array->variable->initializer;
      if (whole && array->member) whole = constant_member(module_, whole, *array->member);
      for (uint32_t i = 0; i < member_count(module_, array->type); ++i) {
        elements.push_back(is_initialized(array) ? constant_member(module_, whole, i)
                                                 : scalar_constant(module_, float_of(*array), 0));
        if (!elements.back() || array->variable->is_arrayed)
          distances_.refuse(*array, "its initializer cannot be taken apart");
      }
    }
    const bool is_plain =
        std::ranges::all_of(elements, [&](Value element) { return is_constant(module_.op(element)); });
    return module_.intern(is_plain ? Op::ConstantComposite : Op::SpecConstantComposite, row, elements);
  }

  Value add_varying(const DistancePair& pair, const PackedDistances& packed) {
    bool is_invariant = false;
    for (const DistanceArray* array : pair.arrays) {
      if (!array) continue;
      const Value old = array->variable->value;
      if (member_count(module_, array->type) > packed.sizes[array->is_cull ? 1 : 0]) {
        distances_.refuse(*array, "it has more distances than the flag leaves room for");
      }
      if (has_decoration(module_, old, spv::Decoration::Offset))
        distances_.refuse(*array, "transform feedback captures it");
      if (array->variable->initializer && !pair.is_copyable()) distances_.refuse(*array, "it has an initializer");
      is_invariant |= has_decoration(module_, old, spv::Decoration::Invariant);
    }
    const uint32_t count = row_size(packed) / distances_per_varying;
    require_free_locations(pair, count);
    const StageVariable& model = *pair.any().variable;
    const Type vector = module_.intern(Op::TypeVector, {}, {float_of(pair.any())}, {distances_per_varying});
    const Value varying = declare(model, array_of(module_, vector, index_constant(module_, count)), model.storage());
    set_decoration_number(module_, varying, spv::Decoration::Location, varyings_->location);
    if (is_invariant) decorate(module_, varying, spv::Decoration::Invariant);
    return varying;
  }

  void require_free_locations(const DistancePair& pair, uint32_t count) const {
    ValueSet is_neighbour(module_);
    for (const DistanceUse& use : distances_.uses()) {
      if (use.array != pair.arrays[0] && use.array != pair.arrays[1]) continue;
      for (const Value variable : listed_variables(module_, use.entry_point)) is_neighbour.insert(variable);
    }
    for (const StageVariable& other : surveyed_.variables()) {
      if (!is_neighbour.contains(other.value) || other.is_output != pair.any().variable->is_output) continue;
      for (const Placement& place : distances_.layout().touched(other, {})) {
        const uint32_t start = place.location.value_or(max_locations);
        if (start >= varyings_->location + count || start + std::max(place.count, 1U) <= varyings_->location) continue;
        refuse_stage_variable(module_, "put the distances beside", other,
                              "it takes location " + std::to_string(std::max(start, varyings_->location)));
      }
    }
  }

  void move_accesses() {
    for (const DistanceArray& array : distances_.arrays()) {
      // The arrays of one block are neighbours.
      if (destination(array) && std::exchange(moving_, array.variable) != array.variable)
        relocator_.relocate(*moving_, *this);
    }
    Vector<Value> list(module_.arena());
    for (const DistanceUse& use : distances_.uses()) {
      const Value variable = destination(*use.array);
      list.assign(listed_variables(module_, use.entry_point));
      if (!variable || !must_be_listed(module_, variable) || std::ranges::count(list, variable) != 0) continue;
      list.push_back(variable);
      set_listed_variables(module_, use.entry_point, list);
    }
  }

  NewPlace find(Builder& builder, Ids path, Type type) override {
    const size_t depth = moving_->vertex_depth();
    for (const DistanceArray& array : distances_.arrays()) {
      if (array.variable != moving_ || !destination(array)) continue;
      if (array.member && path.size() > depth && integer_value(module_, path[depth]) != *array.member) continue;
      if (path.size() <= depth + (array.member ? 1 : 0)) return {};
      return {.pointer = packed_pointer(builder, array, path.first(depth), path.back())};
    }
    return {.pointer = chain_into(module_, builder, moving_->value, path, type)};
  }

  Value packed_pointer(Builder& builder, const DistanceArray& array, Ids vertex, Value index) {
    const PackedDistances& packed = packed_[*array.pair];
    Vector<Value> indices(module_.arena());
    indices.append(vertex);
    if (const std::optional<uint64_t> position = integer_value(module_, index)) {
      // One that is out of range may do anything, except make the module invalid.
      const uint64_t flat = packed.first(array) + (*position < member_count(module_, array.type) ? *position : 0);
      if (varyings_) indices.push_back(index_constant(module_, flat / distances_per_varying));
      indices.push_back(index_constant(module_, varyings_ ? flat % distances_per_varying : flat));
    } else {
      const Type type = module_.type(index);
      if (!is_scalar_type(module_[type])) distances_.refuse(array, "an index is too wide");
      const auto apply = [&](Op op, Value operand, uint32_t number) {
        return builder.emit(op, type, {operand, scalar_constant(module_, type, number)});
      };
      const Value flat = packed.first(array) == 0 ? index : apply(Op::IAdd, index, packed.first(array));
      if (varyings_) indices.push_back(apply(Op::ShiftRightLogical, flat, std::countr_zero(distances_per_varying)));
      indices.push_back(varyings_ ? apply(Op::BitwiseAnd, flat, distances_per_varying - 1) : flat);
    }
    return chain_into(module_, builder, packed.variable, indices, float_of(array));
  }

  void add_copies(const DistanceArray& array) {
    const StageVariable& variable = *array.variable;
    const uint32_t vertices = variable.is_arrayed ? member_count(module_, variable.type) : 1;
    Vector<Value> path(module_.arena());
    for (const Value site : distances_.hand_over_points(array)) {
      Builder builder = Builder::before(*module_.block(site)->function, site);
      for (uint32_t vertex = 0; vertex < vertices; ++vertex) {
        for (uint32_t position = 0; position < member_count(module_, array.type); ++position) {
          path.clear();
          if (variable.is_arrayed) path.push_back(index_constant(module_, vertex));
          if (array.member) path.push_back(index_constant(module_, *array.member));
          path.push_back(index_constant(module_, position));
          const Value own = packed_pointer(builder, array, Ids(path.data(), variable.vertex_depth()), path.back());
          const Value shown = chain_into(module_, builder, variable.value, path, float_of(array));
          builder.store(variable.is_output ? shown : own, builder.load(variable.is_output ? own : shown));
        }
      }
    }
  }

  Module& module_;
  const StageInterface& surveyed_;
  const Distances& distances_;
  std::optional<VaryingRequest> varyings_;
  Relocator relocator_;
  Vector<PackedDistances> packed_;  // one for each pair
  const StageVariable* moving_ = nullptr;
};

/// A block cannot lose a member from its middle, and one that merely declares distances can make a driver clip.
void split_blocks_with_distances(Module& module, const Request& request) {
  const StageInterface surveyed(module);
  const Distances distances(module, surveyed, true);
  StageSplitter splitter(module, surveyed, request, SplitInto::Members, clip_cull_conversion);
  const StageVariable* last = nullptr;
  for (const DistanceArray& array : distances.arrays()) {
    if (array.member && array.pair && std::exchange(last, array.variable) != array.variable) splitter.split(*last);
  }
}

void drop_distance_capabilities(Module& module) {
  for (const Value value : module.preamble) {
    if (module.op(value) != Op::Capability) continue;
    const auto capability = module[value].literal_as<spv::Capability>(0);
    if (capability == spv::Capability::ClipDistance || capability == spv::Capability::CullDistance)
      module.erase_global(value);
  }
  module.sweep_globals();
}

}  // namespace

void check_distance_location(std::string_view value) { parse_varying_request(value); }

void lower_clip_cull_distances(Module& module, const Request& request) {
  const bool wants_varyings = !request.value.empty();
  if (wants_varyings) split_blocks_with_distances(module, request);
  {
    const StageInterface surveyed(module);
    const Distances distances(module, surveyed, wants_varyings);
    DistancePacker packer(module, surveyed, distances, std::nullopt);
    // A varying that comes in is packed already.
    packer.pack_privately(!wants_varyings);
    if (!wants_varyings) return packer.report(request.result);
  }
  const StageInterface surveyed(module);
  const Distances distances(module, surveyed, true);
  DistancePacker packer(module, surveyed, distances, parse_varying_request(request.value));
  packer.pack_into_varyings();
  packer.report(request.result);
  if (!distances.pairs().empty()) drop_distance_capabilities(module);
}

}  // namespace hone
