// Each table becomes a member of one read-only block.
//
//   Private int t[3] = k;  use(t[i])      =>      readonly buffer { int t[3]; };  use(t[i])      and the bytes of k
#include "passes/variables/constant_buffer.h"

#include "grammar/operand_walk.h"
#include "ir/decorations.h"
#include "passes/transformation.h"
#include "passes/variables/buffer_layout.h"
#include "passes/variables/plain_constants.h"
#include "passes/variables/variable_editor.h"

namespace hone {
namespace {

// A load of an array or struct has to be converted member by member.
constexpr uint32_t max_bytes_converted = 256;
// SPIR-V's limit on the members of a struct.
constexpr uint32_t max_buffer_tables = 16383;

void require_free_slot(const Module& module, DescriptorSlot place) {
  for (const Value global : module.globals) {
    if (!is_variable(module.op(global))) continue;
    const Inst* const set = find_decoration(module, global, spv::Decoration::DescriptorSet);
    const Inst* const binding = find_decoration(module, global, spv::Decoration::Binding);
    if (!binding || binding->literal(1) != place.binding || (set ? set->literal(1) : 0) != place.set) continue;
    throw InputError("set " + std::to_string(place.set) + ", binding " + std::to_string(place.binding) +
                     " cannot hold the constants: the variable %" + std::to_string(module.source_id(global)) +
                     " is bound there");
  }
}

class ConstantBufferMaker {
 public:
  ConstantBufferMaker(Module& module, const ModuleVariables& variables, Result& result)
      : module_(module),
        variables_(variables),
        result_(result),
        editor_(module, variables),
        layout_(module),
        constants_(module),
        tables_(module.arena()) {}

  void run(DescriptorSlot place) {
    for (const SurveyedVariable& variable : variables_.all()) {
      if (can_move(variable) && tables_.size() < max_buffer_tables) add_table(variable);
    }
    if (tables_.empty()) return;
    const Value buffer = make_buffer(place);
    for (uint32_t member = 0; member < tables_.size(); ++member) {
      variables_.for_each_access(*tables_[member], [&](const VariableAccess& access) {
        if (access.kind == VariableAccess::Read) read_from(buffer, member, access);
      });
      editor_.retire(*tables_[member]);
      note_fired(module_, Transformation::LargeConstants);
    }
    editor_.finish();
  }

 private:
  Type type_read(const VariableAccess& read) const {
    return pointee(module_, module_.type(module_.operand(read.user, read.operand)));
  }

  bool can_move(const SurveyedVariable& variable) {
    const bool is_table = variable.storage == spv::StorageClass::Private && !variable.escapes && !variable.is_written &&
                          variable.is_read && variable.is_dynamic && variable.initializer;
    if (!is_table || layout_.extent(variable.type).size == 0 || !constants_.contains(variable.initializer))
      return false;
    bool reads_are_simple = true;
    variables_.for_each_access(variable, [&](const VariableAccess& access) {
      if (access.kind != VariableAccess::Read) return;
      const Inst& inst = module_[access.user];
      reads_are_simple &= layout_.extent(type_read(access)).size <= max_bytes_converted &&
                          (inst.op == Op::Load || inst.literals().empty());
    });
    return reads_are_simple;
  }

  void add_table(const SurveyedVariable& variable) {
    std::vector<uint8_t>& bytes = result_.constant_data;
    const BufferLayout::Extent extent = layout_.extent(variable.type);
    ConstantTable table{.offset = extent.align(static_cast<uint32_t>(bytes.size())), .size = extent.size};
    if (table.offset + table.size > BufferLayout::max_size) return;
    if (module_.op(variable.type) == Op::TypeArray)
      table.stride = layout_.extent(module_[variable.type].id(0)).stride();
    module_.for_each_annotation(variable.value, [&](Value annotation) {
      if (module_.op(annotation) == Op::Name) table.name = decode_string(module_[annotation].literals());
    });
    bytes.resize(table.offset + table.size);
    layout_.write(variable.initializer, std::span(bytes).subspan(table.offset));
    result_.constant_tables.push_back(std::move(table));
    tables_.push_back(&variable);
  }

  Value make_buffer(DescriptorSlot place) {
    using enum spv::Decoration;
    Vector<Type> members(module_.arena());
    for (const SurveyedVariable* table : tables_) members.push_back(table->type);
    const Type block = layout_.make_struct(members);
    Value ring = module_.first_annotation(block);
    for (Word i = 0; i < members.size(); ++i) {
      const Value decoration = module_.create(Op::MemberDecorate, {}, {}, {i, static_cast<Word>(NonWritable)});
      ring = module_.append_annotation(ring, decoration);
    }

    const bool has_storage_class = module_.version >= spirv_version(1, 3);
    decorate(module_, block, has_storage_class ? Block : BufferBlock);
    const Value buffer = editor_.add_global(
        block, has_storage_class ? spv::StorageClass::StorageBuffer : spv::StorageClass::Uniform, {});
    module_.annotate(buffer, module_.create(Op::Decorate, {}, {}, {static_cast<Word>(DescriptorSet), place.set}));
    module_.annotate(buffer, module_.create(Op::Decorate, {}, {}, {static_cast<Word>(Binding), place.binding}));
    decorate(module_, buffer, Restrict);
    module_.add_flags(buffer, {Flag::ReadOnly});
    return buffer;
  }

  void read_from(Value buffer, uint32_t member, const VariableAccess& access) {
    const Type type = type_read(access);
    const Value load = module_.op(access.user) == Op::Load ? access.user : editor_.lower_copy(access.user);
    Vector<Value> path(module_.arena(), 1, scalar_constant(module_, uint_type(module_), member));
    path.append(variables_.path(access));
    Function& function = editor_.function_of(load);
    const Value pointer = editor_.pointer(load, buffer, path, layout_.twin(type));
    if (layout_.twin(type) == type) return function.rewrite(load, Op::Load, {pointer});
    Builder builder = Builder::before(function, load);
    function.replace(load, layout_.from_twin(builder, builder.load(pointer), type));
  }

  Module& module_;
  const ModuleVariables& variables_;
  Result& result_;
  VariableEditor editor_;
  BufferLayout layout_;
  PlainConstants constants_;
  Vector<const SurveyedVariable*> tables_;
};

}  // namespace

void move_tables_to_buffer(Module& module, ModuleVariables& variables, DescriptorSlot place, Result& result) {
  require_free_slot(module, place);
  if (module.has(Feature::Structured) && variables.refresh()) ConstantBufferMaker(module, variables, result).run(place);
}

}  // namespace hone
