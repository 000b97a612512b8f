// An access that spans several new variables is taken apart until each piece has one pointer.
//
//   x = load block      =>      x = construct(load a, load b)
//   x = load row[i]     =>      x = select(i == 1, load row1, load row0)
//   store row[i], x     =>      store row0, select(i == 0, x, load row0);  store row1, ...
//
// The last writes what it has just read, which only the invocation's own outputs allow.
#include "passes/interface/relocator.h"

#include "ir/constants.h"
#include "passes/interface/entry_points.h"

namespace hone {
namespace {

constexpr uint64_t max_relocation_growth = 1 << 18;

Type pointer_type_for(Module& module, spv::StorageClass storage, Type type) {
  return module.intern(Op::TypePointer, {}, {type}, {static_cast<Word>(storage)});
}

/// Before SPIR-V 1.4 a vector needs a condition for each component.
Value select_by_index(Module& module, Builder& builder, Value index, uint32_t choice, Value chosen, Value otherwise) {
  const Type type = module.type(chosen);
  Value condition =
      builder.emit(Op::IEqual, bool_type(module), {index, scalar_constant(module, module.type(index), choice)});
  if (is_vector(module, type)) {
    const uint32_t width = member_count(module, type);
    condition = builder.emit(Op::CompositeConstruct, module.intern(Op::TypeVector, {}, {bool_type(module)}, {width}),
                             Vector<Value>(module.arena(), width, condition));
  }
  return builder.emit(Op::Select, type, {condition, chosen, otherwise});
}

}  // namespace

Relocator::Relocator(Module& module, const StageInterface& surveyed, const char* verb)
    : module_(module),
      surveyed_(surveyed),
      verb_(verb),
      tasks_(module.arena()),
      task_paths_(module.arena()),
      path_(module.arena()),
      copy_loads_(module),
      budget_(max_relocation_growth) {}

void Relocator::relocate(const StageVariable& variable, Relocation& relocation) {
  if (variable.is_opaque) refuse(variable, "not all of its uses can be followed");
  tasks_.clear();
  task_paths_.clear();
  for (const StageAccess& access : surveyed_.accesses(variable)) {
    if (!access.touches_memory()) continue;
    path_.assign(surveyed_.path(access));
    queue(access.user, access.operand, access.type);
    budget_ += 16;
  }
  for (uint32_t next = 0; next < tasks_.size(); ++next) settle(variable, tasks_[next], relocation);
  for (const StageAccess& access : surveyed_.accesses(variable)) {
    if (!access.touches_memory() && !module_[access.user].has(Flag::Erased))
      function_of(access.user).erase(access.user);
  }
}

void Relocator::retire(const StageVariable& variable, std::span<const Value> successors) {
  Vector<Value> list(module_.arena());
  for (const Value entry_point : entry_points_of(module_)) {
    list.clear();
    bool is_replaced = false;
    for (const Value listed : listed_variables(module_, entry_point)) {
      if (listed != variable.value) {
        list.push_back(listed);
      } else if (!std::exchange(is_replaced, true)) {
        list.append(successors);
      }
    }
    set_listed_variables(module_, entry_point, list);
  }
  module_.add_flags(variable.value, {Flag::Localized});
  module_.note_change();
}

void Relocator::queue(Value user, uint32_t operand, Type type) {
  tasks_.push_back({user, operand, type, task_paths_.size(), path_.size()});
  task_paths_.append(path_);
}

void Relocator::settle(const StageVariable& variable, Task task, Relocation& relocation) {
  const auto follow_to_load = [&] {
    if (task.operand != 1 || !copy_loads_[task.user]) return;
    task.user = copy_loads_[task.user];
    task.operand = 0;
  };
  follow_to_load();
  path_.assign(std::span(task_paths_).subspan(task.path_start, task.path_size));
  Builder builder = Builder::before(function_of(task.user), task.user);
  const NewPlace place = relocation.find(builder, path_, task.type);
  if (place.pointer) return function_of(task.user).set_operand(task.user, task.operand, place.pointer);

  if (module_.op(task.user) == Op::CopyMemory) {
    copy_loads_.set(task.user, lower_copy(task.user));
    follow_to_load();
  }
  const Op op = module_.op(task.user);
  if (task.operand != 0 || (op != Op::Load && op != Op::Store && !is_interpolation(op))) {
    refuse(variable, "Op" + std::string(name(op)) + " needs a pointer to what would be several variables");
  }
  if (!place.choosing_index || is_aggregate(module_, task.type)) return access_members(variable, task);
  access_each_choice(variable, task, *place.choosing_index);
}

Value Relocator::lower_copy(Value copy) {
  Function& function = function_of(copy);
  const Flags flags = module_[copy].flags & Flags{Flag::Volatile};
  const auto mask = static_cast<Word>(spv::MemoryAccess::Volatile);
  const Literals memory_operands(&mask, flags.empty() ? 0 : 1);
  // With further operands, the other side could need its alignment or its scope.
  if (!module_[copy].literals().empty() && (module_[copy].literals().size() > 1 || module_[copy].literal(0) > mask)) {
    return {};
  }
  const Value source = module_.operand(copy, 1);
  const Value load =
      Builder::before(function, copy).emit(Op::Load, pointee(module_, module_.type(source)), {source}, memory_operands);
  function.set_flags(load, flags);
  function.rewrite(copy, Op::Store, {module_.operand(copy, 0), load}, memory_operands);
  return load;
}

void Relocator::access_members(const StageVariable& variable, const Task& task) {
  const uint32_t count = member_count(module_, task.type);
  if (count == 0) refuse(variable, "an array of unknown length is accessed as a whole");
  if (count > std::min<uint64_t>(budget_, max_members)) refuse(variable, "the code would grow too large");
  budget_ -= count;

  Function& function = function_of(task.user);
  Builder builder = Builder::before(function, task.user);
  const bool is_store = module_.op(task.user) == Op::Store;
  Vector<Value> members(module_.arena());
  for (uint32_t position = 0; position < count; ++position) {
    const Type type = member_type(module_, task.type, position);
    const Value stored = is_store ? builder.extract(module_.operand(task.user, 1), position) : Value{};
    members.push_back(builder.clone(task.user));
    is_store ? function.set_operand(members.back(), 1, stored) : function.set_type(members.back(), type);
    path_.push_back(index_constant(module_, position));
    queue(members.back(), 0, type);
    path_.pop_back();
  }
  if (is_store) return function.erase(task.user);
  function.replace(task.user, builder.emit(Op::CompositeConstruct, task.type, members));
}

void Relocator::access_each_choice(const StageVariable& variable, const Task& task, size_t position) {
  Type chosen_from = variable.type;
  for (size_t i = 0; i < position; ++i) {
    const bool is_struct = module_.op(chosen_from) == Op::TypeStruct;
    chosen_from = module_[chosen_from].id(is_struct ? integer_value(module_, path_[i]).value_or(0) : 0);
  }
  const uint32_t count = member_count(module_, chosen_from);
  const Value index = module_.resolve(path_[position]);
  const bool is_store = module_.op(task.user) == Op::Store;
  if (is_store && variable.is_shared) refuse(variable, "invocations share it, and write to it at a run-time index");
  const bool can_select = can_phi(module_, task.type) && is_scalar_type(module_[module_.type(index)]) &&
                          member_count(module_, task.type) <= max_members;
  if (!can_select || module_[task.user].has(Flag::Volatile)) refuse(variable, "it has a run-time index");
  if (count == 0 || 2 * uint64_t{count} > budget_) refuse(variable, "the code would grow too large");
  budget_ -= 2 * uint64_t{count};

  Function& function = function_of(task.user);
  Builder builder = Builder::before(function, task.user);
  Value result{};
  for (uint32_t choice = 0; choice < count; ++choice) {
    path_[position] = index_constant(module_, choice);
    const Value held = is_store ? builder.load(module_.operand(task.user, 0)) : builder.clone(task.user);
    queue(held, 0, task.type);
    if (is_store) {
      const Value stored = select_by_index(module_, builder, index, choice, module_.operand(task.user, 1), held);
      const Value store = builder.clone(task.user);
      function.set_operand(store, 1, stored);
      queue(store, 0, task.type);
    } else {
      result = result ? select_by_index(module_, builder, index, choice, held, result) : held;
    }
  }
  is_store ? function.erase(task.user) : function.replace(task.user, result);
}

Value add_stage_variable(Module& module, Type type, spv::StorageClass storage, Value initializer) {
  const bool is_initialized = initializer && module.op(initializer) != Op::Undef;
  const Value variable = module.create(Op::Variable, pointer_type_for(module, storage, type),
                                       Ids(&initializer, is_initialized ? 1 : 0), {static_cast<Word>(storage)});
  if (storage == spv::StorageClass::Input) module.add_flags(variable, {Flag::ReadOnly});
  module.add_global(variable);
  return variable;
}

Type array_of(Module& module, Type element, Value length) {
  return module.intern(Op::TypeArray, {}, {element, length});
}

Value index_constant(Module& module, uint64_t position) { return scalar_constant(module, uint_type(module), position); }

Value chain_into(Module& module, Builder& builder, Value base, Ids indices, Type type) {
  if (indices.empty()) return base;
  Vector<Value> operands(module.arena(), 1, base);
  operands.append(indices);
  const auto storage = module[module.type(base)].literal_as<spv::StorageClass>(0);
  return builder.emit(Op::AccessChain, pointer_type_for(module, storage, type), operands);
}

}  // namespace hone
