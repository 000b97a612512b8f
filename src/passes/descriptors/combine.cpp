// Turns the image at a binding into a combined image sampler, which also serves for the sampler at that binding.
//
//   texture2D t;  sampler s;  texture(sampler2D(t, s)), texelFetch(t)      =>      sampler2D t;  texture(t), ...
//
// Every load of the image becomes a load of both and an OpImage, which leaves all its users as they were.
#include "ir/builder.h"
#include "ir/effects.h"
#include "passes/descriptors/arguments.h"
#include "passes/descriptors/conversions.h"
#include "passes/descriptors/handles.h"
#include "passes/descriptors/resources.h"

namespace hone::descriptors {
namespace {

std::vector<std::pair<uint32_t, uint32_t>> parse_slot_list(std::string_view text) {
  constexpr std::string_view separators = ", \t\r\n\v\f";
  std::vector<std::pair<uint32_t, uint32_t>> slots;
  for (size_t at = text.find_first_not_of(separators); at < text.size(); at = text.find_first_not_of(separators, at)) {
    const std::string_view word = text.substr(at, text.find_first_of(separators, at) - at);
    const auto slot = parse_pair(word);
    if (!slot) throw InputError("--convert-to-sampled-image takes SET:BINDING, not '" + std::string(word) + "'");
    slots.push_back(*slot);
    at += word.size();
  }
  if (slots.empty()) throw InputError("--convert-to-sampled-image needs at least one SET:BINDING");
  std::ranges::sort(slots);
  return slots;
}

class Combiner {
 public:
  Combiner(Module& module, const Request& request) : module_(module), request_(request) {}

  void run() {
    select();
    if (variables_.empty()) return;
    bind_resource_arguments(editor_, variables_, [](const Module&, Value, Type) { return true; });
    for (const Value variable : variables_) origins_.set(variable, variable);
    for (const Value variable : variables_) {
      if (!is_sampler(variable)) replace_image(variable);
    }
    for (const Value variable : variables_) {
      InterfaceEntry entry = whole_move(module_, "convert-to-sampled-image", place_of(module_, variable),
                                        combined_[is_sampler(variable) ? partners_[variable] : variable]);
      entry.kind = is_sampler(variable) ? InterfaceEntry::Kind::Sampler : InterfaceEntry::Kind::Image;
      request_.result.interface_map.push_back(std::move(entry));
      // It goes unless an array's elements are still paired at run time.
      if (is_sampler(variable)) module_.add_flags(variable, {Flag::Localized});
    }
    for (Function* function : module_.functions()) convert(*function);
    editor_.finish(request_.preserve);
  }

 private:
  bool is_sampler(Value variable) const { return module_.op(element_type(module_, variable)) == Op::TypeSampler; }

  void select() {
    const auto slots = parse_slot_list(request_.value);
    Vector<Value> images(module_.arena(), slots.size());
    const auto number_of = [&](Value variable) {
      const std::optional<DescriptorSlot> slot = slot_of(module_, variable);
      if (!slot) return slots.size();
      const std::pair wanted(slot->set, slot->binding);
      const auto found = std::ranges::lower_bound(slots, wanted);
      return found != slots.end() && *found == wanted ? static_cast<size_t>(found - slots.begin()) : slots.size();
    };
    for (const Value variable : resources_of(module_)) {
      const Inst& type = module_[element_type(module_, variable)];
      const size_t number = number_of(variable);
      if (number == slots.size() || (type.op != Op::TypeImage && type.op != Op::TypeSampler)) continue;
      variables_.push_back(variable);
      if (type.op == Op::TypeSampler) continue;
      if (!can_be_combined(type)) refuse(module_, variable, "this kind of image takes no sampler");
      if (std::exchange(images[number], variable)) refuse(module_, variable, "another image has the same binding");
    }
    for (const Value variable : variables_) {
      if (!is_sampler(variable)) continue;
      partners_.set(variable, images[number_of(variable)]);
      if (!partners_[variable]) refuse(module_, variable, "no image has the same binding as this sampler");
    }
  }

  Type combined_type(Type shape) {
    return editor_.reshape(shape, editor_.type(Op::TypeSampledImage, {without_arrays(module_, shape)}));
  }

  void replace_image(Value image) {
    editor_.retire(image);
    const Value combined = editor_.add_variable(image, combined_type(content_type(module_, image)));
    editor_.add_successor(image, combined);
    editor_.set_heir(image, combined);
    combined_.set(image, combined);
  }

  void convert(Function& function) {
    Vector<Value> handles(module_.arena());
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        const std::span<const Value> operands = module_.operands(value);
        if (std::ranges::none_of(operands, [&](Value operand) { return bool(origins_[operand]); })) continue;
        const Op op = module_.op(value);
        if (op == Op::SampledImage) {
          pair_up(function, value);
        } else if (derives_handle(op) && origins_[operands[0]]) {
          derive(function, value, handles);
        } else {
          check_other_use(function, value);
        }
      }
    }
    erase_unused_handles(function, handles);
  }

  /// Repeats on the combined variable what `value` does to the image.
  void derive(Function& function, Value value, Vector<Value>& handles) {
    const Value source = module_.operand(value, 0);
    const Value variable = origins_[source];
    origins_.set(value, variable);
    if (!is_sampler(variable)) {
      const Type target = pointee(module_, module_.type(value));
      const Type shape = target ? target : module_.type(value);
      if (without_arrays(module_, shape) != element_type(module_, variable)) refuse_use(module_, variable, value);
      const Value twin = Builder::before(function, value).clone(value);
      function.set_operand(twin, 0, combined_[source]);
      function.set_type(twin, target ? editor_.pointer_to(storage_of(module_, variable), combined_type(shape))
                                     : combined_type(shape));
      combined_.set(value, twin);
      handles.push_back(twin);
      if (is_image(value)) function.rewrite(value, Op::Image, {twin});
    }
    handles.push_back(value);
  }

  bool is_image(Value value) const { return module_.op(module_.type(value)) == Op::TypeImage; }

  void check_other_use(Function& function, Value user) {
    for (const Value operand : module_[user].ids()) {
      if (!combined_[operand] || is_image(operand)) continue;
      if (is_debug(module_.op(user))) return function.erase(user);
      refuse_use(module_, origins_[operand], user);
    }
  }

  /// The indices on the way from its variable to a handle, last first. Empty if there is an extraction among them.
  Vector<Value> indices_of(Value handle) const {
    Vector<Value> indices(module_.arena(), 1);
    for (; module_.block(handle); handle = module_.operand(handle, 0)) {
      if (module_.op(handle) == Op::CompositeExtract) return Vector<Value>(module_.arena());
      if (!is_access_chain(module_.op(handle))) continue;
      for (const Value index : reversed(module_.operands(handle).subspan(1))) indices.push_back(index);
    }
    return indices;
  }

  void pair_up(Function& function, Value pairing) {
    const Value image = module_.operand(pairing, 0);
    const Value sampler = module_.operand(pairing, 1);
    check_other_use(function, pairing);
    if (!origins_[sampler]) return;
    if (!origins_[image] || partners_[origins_[sampler]] != origins_[image])
      refuse(module_, origins_[sampler], "it is also used with another image");
    const Value combined = combined_[image];
    const Vector<Value> indices = indices_of(combined);
    if (indices.empty() || indices != indices_of(sampler) || module_.type(combined) != module_.type(pairing)) return;
    function.replace(pairing, combined);
  }

  Module& module_;
  const Request& request_;
  ResourceEditor editor_{module_};
  Vector<Value> variables_{module_.arena()};
  ValueMap<Value> partners_{module_};  // the image of each sampler
  ValueMap<Value> origins_{module_};   // the variable that a pointer or value comes from
  ValueMap<Value> combined_{module_};  // for what comes from an image, the same from the combined variable
};

}  // namespace
}  // namespace hone::descriptors

namespace hone {

void check_slot_list(std::string_view value) { descriptors::parse_slot_list(value); }
void convert_to_sampled_image(Module& module, const Request& request) { descriptors::Combiner(module, request).run(); }

}  // namespace hone
