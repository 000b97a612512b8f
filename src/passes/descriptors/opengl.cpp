//   uniform float k;  uniform bool b[2];      =>      readonly buffer { float k; uint b[2]; };
//
// Nothing writes a uniform, so its pointers only need the types of the buffer, and its loads a conversion back.
#include "passes/descriptors/opengl.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/descriptors/resource_editor.h"
#include "passes/descriptors/resources.h"
#include "passes/interface/entry_points.h"
#include "passes/variables/buffer_layout.h"

namespace hone::descriptors {
namespace {

class UniformMover {
 public:
  explicit UniformMover(Module& module) : module_(module) {}

  void run(std::span<const Value> variables, std::span<InterfaceEntry> entries, DescriptorSlot slot,
           Preserve preserve) {
    lay_out(variables, entries);
    make_buffer(variables, slot);
    for (uint32_t member = 0; member < variables.size(); ++member) {
      editor_.retire(variables[member]);
      editor_.add_successor(variables[member], buffer_);
      origins_.set(variables[member], variables[member]);
      members_.set(variables[member], member);
      entries[member].to = place_of(module_, buffer_);
    }
    for (Function* function : module_.functions()) redirect(*function);
    editor_.finish(preserve);
  }

 private:
  static constexpr size_t max_members = 16383;  // SPIR-V's limit

  void lay_out(std::span<const Value> variables, std::span<InterfaceEntry> entries) {
    uint32_t end = 0;
    for (size_t i = 0; i < variables.size(); ++i) {
      const BufferLayout::Extent extent = layout_.extent(content_type(module_, variables[i]));
      if (extent.size == 0) refuse(module_, variables[i], "a buffer cannot hold its type");
      InterfaceEntry& entry = entries[i];
      entry.kind = InterfaceEntry::Kind::Data;
      entry.first = extent.align(end);
      entry.count = extent.size;
      for (uint32_t& stride : entry.strides) stride *= layout_.extent(element_type(module_, variables[i])).stride();
      end = entry.first + entry.count;
      if (end > BufferLayout::max_size || i >= max_members) refuse(module_, variables[i], "the buffer is full");
    }
  }

  void make_buffer(std::span<const Value> variables, DescriptorSlot slot) {
    using enum spv::Decoration;
    Vector<Type> members(module_.arena());
    for (const Value variable : variables) members.push_back(content_type(module_, variable));
    const Type block = layout_.make_struct(members);
    Value ring = module_.first_annotation(block);
    for (Word i = 0; i < members.size(); ++i) {
      const Value decoration = module_.create(Op::MemberDecorate, {}, {}, {i, static_cast<Word>(NonWritable)});
      ring = module_.append_annotation(ring, decoration);
    }
    decorate(module_, block, storage_ == spv::StorageClass::StorageBuffer ? Block : BufferBlock);
    buffer_ = module_.create(Op::Variable, editor_.pointer_to(storage_, block), {}, {static_cast<Word>(storage_)});
    module_.add_global(buffer_);
    set_name(module_, buffer_, "uniforms");
    set_slot(module_, buffer_, slot);
    decorate(module_, buffer_, Restrict);
    module_.add_flags(buffer_, {Flag::ReadOnly});
  }

  void redirect(Function& function) {
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        const std::span<const Value> operands = module_.operands(value);
        const auto moved = std::ranges::find_if(operands, [&](Value operand) { return bool(origins_[operand]); });
        if (moved == operands.end()) continue;
        const Op op = module_.op(value);
        if (is_debug(op)) {
          function.erase(value);
        } else if (moved == operands.begin() && (is_access_chain(op) || op == Op::CopyObject || op == Op::Load)) {
          retype(function, value, origins_[*moved]);
        } else {
          refuse_use(module_, origins_[*moved], value);
        }
      }
    }
  }

  Type stored_type(Type type, Value variable) {
    if (layout_.extent(type).size == 0) refuse(module_, variable, "a buffer cannot hold its type");
    return layout_.twin(type);
  }

  Type stored_pointer(Value pointer, Value variable) {
    return editor_.pointer_to(storage_, stored_type(pointee(module_, module_.type(pointer)), variable));
  }

  void retype(Function& function, Value user, Value variable) {
    Builder builder = Builder::before(function, user);
    if (module_.operand(user, 0) == variable) {
      const Value member = scalar_constant(module_, uint_type(module_), members_[variable]);
      function.set_operand(user, 0,
                           builder.emit(Op::AccessChain, stored_pointer(variable, variable), {buffer_, member}));
    }
    if (module_.op(user) != Op::Load) {
      origins_.set(user, variable);
      return function.set_type(user, stored_pointer(user, variable));
    }
    const Type type = module_.type(user);
    const Type stored = stored_type(type, variable);
    if (stored == type) return;
    if (is_aggregate(module_, type)) {
      if (layout_.extent(type).size > bytes_left_) refuse(module_, variable, "too much of it is loaded as a whole");
      bytes_left_ -= layout_.extent(type).size;
    }
    function.replace(user,
                     layout_.from_twin(builder, builder.emit(Op::Load, stored, {module_.operand(user, 0)}), type));
  }

  Module& module_;
  ResourceEditor editor_{module_};
  BufferLayout layout_{module_};
  spv::StorageClass storage_ =
      module_.version >= spirv_version(1, 3) ? spv::StorageClass::StorageBuffer : spv::StorageClass::Uniform;
  Value buffer_{};
  ValueMap<Value> origins_{module_};  // for each pointer into a variable that moves
  ValueMap<uint32_t> members_{module_};
  uint32_t bytes_left_ = 250'000;  // for aggregates, which are converted word by word; one instruction can join as many
};

void adopt_built_ins(Module& module, Value vertex_entry_point) {
  for (const Value variable : listed_variables(module, vertex_entry_point)) {
    const std::optional<spv::BuiltIn> which = built_in(module, variable);
    if (which == spv::BuiltIn::VertexId)
      set_decoration(module, variable, spv::Decoration::BuiltIn, static_cast<Word>(spv::BuiltIn::VertexIndex));
    if (which != spv::BuiltIn::InstanceId) continue;
    // glslang declares it in every vertex shader.
    const StaticUses uses(module, vertex_entry_point);
    if (std::ranges::count(uses.variables, variable) != 0)
      refuse(module, variable, "Vulkan counts instances from the first one of the draw, and not from zero");
    set_decoration(module, variable, spv::Decoration::BuiltIn, static_cast<Word>(spv::BuiltIn::InstanceIndex));
  }
}

}  // namespace

void move_to_buffer(Module& module, std::span<const Value> variables, std::span<InterfaceEntry> entries,
                    DescriptorSlot slot, Preserve preserve) {
  UniformMover(module).run(variables, entries, slot, preserve);
}

void adopt_vulkan_conventions(Module& module) {
  for (const Value global : module.globals) {
    if (is_variable(module.op(global)) && storage_of(module, global) == spv::StorageClass::AtomicCounter)
      refuse(module, global, "Vulkan has no atomic counters");
  }
  for (const Value value : module.preamble) {
    const Inst& inst = module[value];
    if (inst.op == Op::EntryPoint && execution_model(module, value) == spv::ExecutionModel::Vertex)
      adopt_built_ins(module, value);
    if (inst.op != Op::ExecutionMode) continue;
    const auto mode = inst.literal_as<spv::ExecutionMode>(0);
    if (mode == spv::ExecutionMode::PixelCenterInteger)
      throw InputError("cannot convert the variable 'gl_FragCoord': Vulkan has no integer pixel centres");
    // Either origin is the first texel in memory, where a clip coordinate of -1 lands.
    if (mode != spv::ExecutionMode::OriginLowerLeft) continue;
    module.literals_to_fill(value)[0] = static_cast<Word>(spv::ExecutionMode::OriginUpperLeft);
    module.note_change();
  }
}

}  // namespace hone::descriptors
