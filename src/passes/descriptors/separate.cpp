// Turns each combined image sampler, be it a variable or a parameter, into an image and a sampler.
//
//   sampler2D t;      =>      texture2D t_image;  sampler t_sampler;
//   texture(t)        =>      texture(sampler2D(t_image, t_sampler))
//
// Vulkan lets both be bound to the one descriptor, so they keep its binding.
#include "analysis/call_graph.h"
#include "ir/builder.h"
#include "passes/descriptors/conversions.h"
#include "passes/descriptors/handles.h"
#include "passes/descriptors/resource_editor.h"
#include "passes/descriptors/resources.h"

namespace hone::descriptors {
namespace {

class Separator {
 public:
  Separator(Module& module, const Request& request) : module_(module), request_(request) {}

  void run() {
    if (!find_combined_types()) return;
    for (const Value variable : resources_of(module_)) {
      if (is_combined(module_.type(variable))) {
        split_variable(variable);
      } else if (holds_combined_[content_type(module_, variable)]) {
        refuse(module_, variable, "it holds a combined image sampler in a struct (try --lower-samplers before)");
      }
    }
    Vector<Value> old_parameters(module_.arena());
    for (Function* function : module_.functions()) {
      const Vector<Value> gone = split_parameters(*function);
      split_code(*function, gone);
      old_parameters.append(gone);
    }
    if (has_split_) editor_.finish(request_.preserve);
    for (const Value parameter : old_parameters) module_.free(parameter);
  }

 private:
  enum Half : uint8_t { Image, Sampler };
  static constexpr std::array halves = {Image, Sampler};

  bool find_combined_types() {
    bool found = false;
    for (const Value global : module_.globals) {
      const Inst& inst = module_[global];
      const bool is_composite = inst.op == Op::TypeStruct || is_array_type(module_, global);
      const auto is_holder = [&](Value part) { return holds_combined_[part] != 0; };
      const bool holds = is_composite ? std::ranges::any_of(inst.ids(), is_holder)
                                      : inst.op == Op::TypeSampledImage && can_be_combined(module_[inst.id(0)]);
      holds_combined_.set(global, holds ? 1 : 0);
      found |= holds;
    }
    return found;
  }

  /// Whether it is a combined image sampler, an array of them, or a pointer to such descriptors.
  bool is_combined(Type type) const {
    if (is_pointer_to(module_, type, spv::StorageClass::UniformConstant)) type = pointee(module_, type);
    return holds_combined_[type] && module_.op(without_arrays(module_, type)) == Op::TypeSampledImage;
  }
  bool is_handle(Value value) const { return module_.op(module_.type(value)) == Op::TypeSampledImage; }

  Type half_type(Type type, Half half) {
    const Type target = pointee(module_, type);
    const Type shape = target ? target : type;
    const Type element =
        half == Image ? module_[without_arrays(module_, shape)].id(0) : editor_.type(Op::TypeSampler, {});
    const Type made = editor_.reshape(shape, element);
    return target ? editor_.pointer_to(spv::StorageClass::UniformConstant, made) : made;
  }

  void set_half(Value whole, Half half, Value part) {
    const std::string name = name_of(module_, whole);
    if (!name.empty()) rename(module_, part, name + (half == Image ? "_image" : "_sampler"));
    halves_[half].set(whole, part);
    has_split_ = true;
  }

  void split_variable(Value variable) {
    editor_.retire(variable);
    origins_.set(variable, variable);
    for (const Half half : halves) {
      const Value part = editor_.add_variable(variable, half_type(content_type(module_, variable), half));
      set_half(variable, half, part);
      editor_.add_successor(variable, part);
      InterfaceEntry entry = whole_move(module_, "split-combined-image-sampler", place_of(module_, variable), part);
      entry.kind = half == Image ? InterfaceEntry::Kind::Image : InterfaceEntry::Kind::Sampler;
      request_.result.interface_map.push_back(std::move(entry));
    }
  }

  /// Returns the parameters that have gone.
  Vector<Value> split_parameters(Function& function) {
    Vector<Value> gone(module_.arena());
    Vector<Value> parameters(module_.arena());
    for (const Value parameter : function.parameters()) {
      if (!is_combined(module_.type(parameter))) {
        parameters.push_back(parameter);
        continue;
      }
      if (has_decoration(module_, function.declaration(), spv::Decoration::LinkageAttributes))
        refuse(module_, parameter, "other modules link to its function");
      gone.push_back(parameter);
      origins_.set(parameter, parameter);
      for (const Half half : halves) {
        parameters.push_back(module_.clone(parameter));
        module_.set_type(parameters.back(), half_type(module_.type(parameter), half));
        module_.set_block(parameters.back(), module_.block(parameter));
        set_half(parameter, half, parameters.back());
      }
    }
    if (gone.empty()) return gone;
    function.set_parameters(parameters);
    Vector<Type> signature(module_.arena(), 1, module_.type(function.declaration()));
    for (const Value parameter : parameters) signature.push_back(module_.type(parameter));
    function.set_operand(function.declaration(), 0, editor_.type(Op::TypeFunction, signature));
    return gone;
  }

  void split_code(Function& function, std::span<const Value> old_parameters) {
    if (!function.has_body()) return;
    handles_.clear();
    for (const Value parameter : old_parameters) {
      if (!is_handle(parameter)) continue;
      const Value joined = Builder::before(function, function.body(function.entry()))
                               .emit(Op::SampledImage, module_.type(parameter),
                                     {halves_[Image][parameter], halves_[Sampler][parameter]});
      function.redirect_uses(parameter, joined);
      handles_.push_back(joined);
    }
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) visit(function, value);
    }
    for (const Block* block : function.blocks()) {
      for (const Value phi : function.phis(block)) check_use(function, phi);
    }
    erase_unused_handles(function, handles_);
  }

  void visit(Function& function, Value value) {
    const Inst& inst = module_[value];
    if (inst.op == Op::FunctionCall) return split_arguments(function, value);
    if (inst.op == Op::SampledImage && is_combined(inst.type)) {
      for (const Half half : halves) halves_[half].set(value, module_.operand(value, half));
    }
    const Value source = inst.ids().empty() ? Value{} : module_.operand(value, 0);
    if (!halves_[Image][source]) return check_use(function, value);
    if (derives_handle(inst.op) && is_combined(inst.type)) return derive(function, value, source);
    const Value image = halves_[Image][source];
    if (inst.op == Op::Image && origins_[source] && module_.type(image) == inst.type)
      return function.replace(value, image);
    check_use(function, value);
  }

  /// Repeats on both halves what `value` does to the whole.
  void derive(Function& function, Value value, Value source) {
    if (!origins_[source]) {
      // A copy of what the code itself has combined.
      for (const Half half : halves) halves_[half].set(value, halves_[half][source]);
      return;
    }
    for (const Half half : halves) {
      const Value part = Builder::before(function, value).clone(value);
      function.set_operand(part, 0, halves_[half][source]);
      function.set_type(part, half_type(module_.type(value), half));
      set_half(value, half, part);
      handles_.push_back(part);
    }
    origins_.set(value, origins_[source]);
    handles_.push_back(value);
    if (is_handle(value)) function.rewrite(value, Op::SampledImage, {halves_[Image][value], halves_[Sampler][value]});
  }

  /// Only a handle has a counterpart that any instruction can take.
  void check_use(Function& function, Value user) {
    const Op op = module_.op(user);
    for (const Value operand : module_.operands(user)) {
      if (!origins_[operand] || (is_handle(operand) && op != Op::Phi && op != Op::Select)) continue;
      if (is_debug(op)) return function.erase(user);
      refuse_use(module_, origins_[operand], user);
    }
  }

  void split_arguments(Function& function, Value call) {
    Vector<Value> operands(module_.arena(), 1, module_[call].id(0));
    for (const Value argument : module_.operands(call).subspan(1)) {
      if (!is_combined(module_.type(argument))) {
        operands.push_back(argument);
        continue;
      }
      if (!halves_[Image][argument])
        refuse(module_, argument, "it is passed to a function, and no descriptor is its source (try --legalize-hlsl)");
      for (const Half half : halves) operands.push_back(halves_[half][argument]);
    }
    if (operands.size() != module_[call].ids().size()) function.rewrite(call, Op::FunctionCall, operands);
    check_use(function, call);
  }

  Module& module_;
  const Request& request_;
  ResourceEditor editor_{module_};
  ValueMap<uint32_t> holds_combined_{module_};
  std::array<ValueMap<Value>, 2> halves_{ValueMap<Value>(module_), ValueMap<Value>(module_)};
  ValueMap<Value> origins_{module_};  // the variable or parameter that a pointer or value comes from
  Vector<Value> handles_{module_.arena()};
  bool has_split_ = false;
};

}  // namespace
}  // namespace hone::descriptors

namespace hone {

void split_combined_image_sampler(Module& module, const Request& request) {
  descriptors::Separator(module, request).run();
}

}  // namespace hone
