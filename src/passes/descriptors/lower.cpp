// Gives every opaque member of a struct a variable, and all the arrays around it one linear index.
//
//   struct { sampler2D a[3], b; } s[2];  s[i].a[j]      =>      sampler2D s.a[6], s.b[2];  s.a[i * 3 + j]
//   image2D x, y[2];  y[i]                              =>      image2D images[3];  images[1 + i]      (bindless)
//
// Each handle is the one that it was, provided that the application binds by the interface map.
#include "ir/constants.h"
#include "passes/descriptors/arguments.h"
#include "passes/descriptors/conversions.h"
#include "passes/descriptors/opengl.h"
#include "passes/descriptors/parts.h"
#include "passes/descriptors/slots.h"

namespace hone::descriptors {
namespace {

struct Lowering {
  std::string_view name;
  bool only_images = false;
  bool bindless = false;
  bool clamp = false;
};

Lowering parse_lowering(bool only_images, std::string_view options) {
  Lowering lowering{only_images ? "lower-images" : "lower-samplers", only_images};
  while (!options.empty()) {
    const std::string_view option = options.substr(0, options.find(','));
    options.remove_prefix(std::min(option.size() + 1, options.size()));
    if (option != "clamp" && (option != "bindless" || !only_images)) {
      throw InputError("--" + std::string(lowering.name) + " takes " + (only_images ? "'bindless' and " : "") +
                       "'clamp', not '" + std::string(option) + "'");
    }
    (option == "clamp" ? lowering.clamp : lowering.bindless) = true;
  }
  return lowering;
}

Cut flatten(const Module& module, Value variable, Type type) {
  if (storage_of(module, variable) != spv::StorageClass::UniformConstant)
    return is_array_type(module, type) ? Cut::Merge : Cut::Keep;
  if (!module[type].has(Flag::Opaque)) return Cut::Keep;
  return is_array_type(module, type) ? Cut::Merge : module.op(type) == Op::TypeStruct ? Cut::Split : Cut::Keep;
}

/// An input attachment is found by its index in the render pass, and not only by its descriptor.
bool is_gatherable_image(const Module& module, Type type) {
  if (module.op(type) != Op::TypeImage) return false;
  const auto dimension = module[type].literal_as<spv::Dim>(0);
  return dimension != spv::Dim::SubpassData && dimension != spv::Dim::TileImageDataEXT;
}

/// Images share an array only if these agree, since they tell what an access means and which features it needs.
constexpr std::array image_qualifiers = {spv::Decoration::NonWritable, spv::Decoration::NonReadable,
                                         spv::Decoration::Coherent, spv::Decoration::Volatile,
                                         spv::Decoration::Aliased};

class ResourceLowerer {
 public:
  ResourceLowerer(Module& module, const Request& request, const Lowering& lowering)
      : module_(module), request_(request), lowering_(lowering) {}

  void run() {
    select();
    if (!reshaped_.empty() || !loose_.empty()) reshape();
    if (!loose_.empty()) move_to_buffer(module_, loose_, loose_entries_, buffer_slot_, request_.preserve);
    for (InterfaceEntry& entry : loose_entries_) request_.result.interface_map.push_back(std::move(entry));
  }

 private:
  /// The array that the images of one type and one set of qualifiers join.
  struct Gathering {
    Type image;
    uint32_t qualifiers;  // a bit for each of `image_qualifiers`, and above them one for relaxed precision
    Value model;          // the variable of the first
    uint32_t length;
    Value array;
  };

  bool is_uniform_constant(Value variable) const {
    return storage_of(module_, variable) == spv::StorageClass::UniformConstant;
  }

  bool is_nested(Value variable) const {
    const Type type = content_type(module_, variable);
    return (is_array_type(module_, type) && is_array_type(module_, module_[type].id(0))) ||
           (is_uniform_constant(variable) && module_.op(element_type(module_, variable)) == Op::TypeStruct);
  }

  bool gains_a_new_index(Value variable) const {
    const Type type = content_type(module_, variable);
    if (!is_uniform_constant(variable) || module_.op(type) == Op::TypeRuntimeArray) return false;
    return (lowering_.clamp && is_array_type(module_, type)) ||
           (lowering_.bindless && is_gatherable_image(module_, element_type(module_, variable)));
  }

  void select() {
    ValueSet holds_image(module_);
    for (const Value global : module_.globals) {
      const Inst& inst = module_[global];
      const bool is_composite = inst.op == Op::TypeStruct || is_array_type(module_, global);
      const auto is_holder = [&](Value part) { return holds_image.contains(part); };
      if (inst.op == Op::TypeImage || (is_composite && std::ranges::any_of(inst.ids(), is_holder)))
        holds_image.insert(global);
    }
    for (const Value variable : resources_) {
      const bool is_left_out = lowering_.only_images && is_uniform_constant(variable) &&
                               !holds_image.contains(content_type(module_, variable));
      if (is_loose_data(module_, variable)) {
        loose_.push_back(variable);
        loose_entries_.push_back(whole_move(module_, lowering_.name, place_of(module_, variable), variable));
      } else if (is_left_out && is_nested(variable)) {
        request_.result.warnings.push_back("the variable " + describe(module_, variable) +
                                           " holds no image: unless --lower-samplers follows, it stays as it is");
      } else if (!is_left_out && (is_nested(variable) || gains_a_new_index(variable))) {
        reshaped_.push_back(variable);
      } else {
        rebind(variable);
      }
    }
  }

  void bind(Value variable, DescriptorSlot slot) {
    set_slot(module_, variable, slot);
    remove_decoration(module_, variable, spv::Decoration::Location);
  }

  void rebind(Value variable) {
    // A descriptor heap has no binding.
    if (built_in(module_, variable)) return;
    InterfacePlace from = place_of(module_, variable);
    const DescriptorSlot slot = slots_.for_whole(variable);
    if (from.set == slot.set && from.binding == slot.binding && !from.location) return;
    bind(variable, slot);
    request_.result.interface_map.push_back(whole_move(module_, lowering_.name, std::move(from), variable));
  }

  void reshape() {
    ResourceEditor editor(module_);
    Vector<Value> traced(module_.arena());
    traced.append(reshaped_);
    traced.append(loose_);
    bind_resource_arguments(editor, traced, may_span_parts);

    Parts parts(editor, flatten);
    for (const Value variable : reshaped_) parts.add_root(variable);
    const Vector<PartId> leaves = parts.all_leaves();
    if (lowering_.bindless) gather(parts, leaves);
    for (const PartId leaf : leaves) house(parts, leaf);
    if (!loose_.empty()) buffer_slot_ = slots_.fresh(loose_.front());
    redirect_to_parts(parts, lowering_.clamp);
    editor.finish(request_.preserve);
  }

  void house(Parts& parts, PartId leaf) {
    const bool is_gathered = bool(parts[leaf].home);
    const Value home = parts.home(leaf);
    if (is_loose_data(module_, home)) {
      loose_.push_back(home);
      return loose_entries_.push_back(parts.entry(leaf, lowering_.name));
    }
    const Value variable = parts[leaf].variable;
    const bool is_whole = parts[leaf].type == element_type(module_, variable);
    if (!is_gathered) bind(home, is_whole ? slots_.for_whole(variable) : slots_.for_part(variable));
    request_.result.interface_map.push_back(parts.entry(leaf, lowering_.name));
  }

  uint32_t qualifiers_of(Parts& parts, PartId leaf) {
    const Value sample = module_.clone(parts[leaf].variable);
    parts.inherit_member_decorations(leaf, sample);
    uint32_t bits = module_[sample].has(Flag::RelaxedPrecision) ? 1U << image_qualifiers.size() : 0;
    for (size_t i = 0; i < image_qualifiers.size(); ++i) {
      if (has_decoration(module_, sample, image_qualifiers[i])) bits |= 1U << i;
    }
    module_.free(sample);
    return bits;
  }

  void gather(Parts& parts, std::span<const PartId> leaves) {
    struct Place {
      PartId leaf;
      uint32_t gathering;
      uint32_t first;
    };
    Vector<Place> places(module_.arena());
    Vector<Gathering> gatherings(module_.arena(), 1);
    HashTable<uint32_t> numbers(module_.arena(), 8);
    for (const PartId leaf : leaves) {
      const Part& part = parts[leaf];
      if (!is_gatherable_image(module_, part.type) || part.count() == 0) continue;
      const uint32_t qualifiers = qualifiers_of(parts, leaf);
      uint32_t& number = numbers.find(mix_hash(mix_hash(0, part.type.index), qualifiers), [&](uint32_t known) {
        return gatherings[known].image == part.type && gatherings[known].qualifiers == qualifiers;
      });
      if (number == 0) {
        number = gatherings.size();
        gatherings.push_back({part.type, qualifiers, part.variable, 0, {}});
      }
      uint32_t& length = gatherings[number].length;
      places.push_back({leaf, number, length});
      length += part.count();
      if (length > INT32_MAX) refuse(module_, part.variable, "its array would have too many elements");
    }
    for (uint32_t number = 1; number < gatherings.size(); ++number) {
      gatherings[number].array = make_array(parts.editor(), gatherings[number], "images" + std::to_string(number - 1));
    }
    for (const Place& place : places) parts.house_in_array(place.leaf, gatherings[place.gathering].array, place.first);
  }

  Value make_array(ResourceEditor& editor, const Gathering& gathering, const std::string& name) {
    const Value length = scalar_constant(module_, uint_type(module_), gathering.length);
    const Value array = editor.add_variable(gathering.model, editor.array_of(gathering.image, length));
    module_.remove_annotations_if(array, [](const Inst& /*annotation*/) { return true; });
    set_name(module_, array, name);
    bind(array, slots_.for_part(gathering.model));
    for (size_t i = 0; i < image_qualifiers.size(); ++i) {
      if ((gathering.qualifiers >> i & 1) != 0) decorate(module_, array, image_qualifiers[i]);
    }
    if (gathering.qualifiers >> image_qualifiers.size() != 0) module_.add_flags(array, {Flag::RelaxedPrecision});
    return array;
  }

  Module& module_;
  const Request& request_;
  const Lowering& lowering_;
  Vector<Value> resources_ = resources_of(module_);
  Slots slots_{module_, resources_};
  Vector<Value> reshaped_{module_.arena()};
  Vector<Value> loose_{module_.arena()};
  std::vector<InterfaceEntry> loose_entries_;  // one for each of `loose_`
  DescriptorSlot buffer_slot_;
};

void lower_resources(Module& module, const Request& request, bool only_images) {
  const Lowering lowering = parse_lowering(only_images, request.value);
  if (!module.has(Feature::Structured)) return;
  adopt_vulkan_conventions(module);
  ResourceLowerer(module, request, lowering).run();
}

}  // namespace
}  // namespace hone::descriptors

namespace hone {

void check_sampler_options(std::string_view value) { descriptors::parse_lowering(false, value); }
void check_image_options(std::string_view value) { descriptors::parse_lowering(true, value); }
void lower_samplers(Module& module, const Request& request) { descriptors::lower_resources(module, request, false); }
void lower_images(Module& module, const Request& request) { descriptors::lower_resources(module, request, true); }

}  // namespace hone
