// Turns a variable that only ever holds one constant, and has a run-time index, into a table that all share.
//
//   int a[3] = k;  use(a[i]);  int b[3] = k;  use(b[j])      =>      Private int t[3] = k;  use(t[i]);  use(t[j])
//
// A table is a Private variable with an initializer and no store, which a driver can keep in constant memory. A tiny
// one needs no memory at all: see `PackedTable`.
#include "passes/passes.h"
#include "passes/variables/constant_contents.h"
#include "passes/variables/packed_table.h"
#include "passes/variables/plain_constants.h"
#include "passes/variables/variable_editor.h"

namespace hone {
namespace {

class TableSharer {
 public:
  TableSharer(Module& module, const ModuleVariables& variables)
      : module_(module), variables_(variables), editor_(module, variables), tables_(module) {}

  void run() {
    // This includes a table that has just been made local, which so keeps its id from one run to the next.
    for (const SurveyedVariable& variable : reversed(variables_.all())) {
      const bool is_table = variable.storage == spv::StorageClass::Private && !variable.escapes &&
                            !variable.is_written && variable.initializer;
      if (is_table) tables_.set(variable.initializer, variable.value);
    }
    for (const SurveyedVariable& variable : variables_.all()) {
      const Value contents = is_candidate(variable) ? constant_contents(module_, variables_, variable) : Value{};
      if (contents) share(variable, contents);
    }
    // Last, since a table that was packed may have come back into use.
    for (const Value table : used_tables_) module_.set_flags(table, module_[table].flags - Flags{Flag::Localized});
    editor_.finish();
  }

 private:
  bool is_candidate(const SurveyedVariable& variable) const {
    return variable.is_dynamic && variable.is_read && !variable.escapes &&
           variable.storage != spv::StorageClass::Workgroup && is_aggregate(module_, variable.type) &&
           can_phi(module_, variable.type) && variables_.room() > used_tables_.size();
  }

  bool only_loads_elements(const SurveyedVariable& variable) const {
    bool holds = true;
    variables_.for_each_access(variable, [&](const VariableAccess& access) {
      holds &= access.kind != VariableAccess::Read || (module_.op(access.user) == Op::Load && access.path_size == 1);
    });
    return holds;
  }

  void share(const SurveyedVariable& variable, Value contents) {
    const std::optional<PackedTable> packed =
        only_loads_elements(variable) ? PackedTable::pack(module_, contents) : std::nullopt;
    if (!packed && tables_[contents] == variable.value) return;
    editor_.describe_constant(variable, contents);
    variables_.for_each_access(variable, [&](const VariableAccess& access) {
      Function& function = editor_.function_of(access.user);
      if (access.kind == VariableAccess::Write) function.erase(access.user);
      if (access.kind != VariableAccess::Read) return;
      const std::span<const Value> path = variables_.path(access);
      const Type type = pointee(module_, module_.type(module_.operand(access.user, access.operand)));
      const Value member = module_.op(access.user) == Op::Load ? member_at(contents, path) : Value{};
      if (member && module_.type(member) == type) return function.replace(access.user, member);
      if (packed) {
        Builder builder = Builder::before(function, access.user);
        return function.replace(access.user, packed->look_up(builder, path[0]));
      }
      function.set_operand(access.user, access.operand,
                           editor_.pointer(access.user, table_for(variable, contents), path, type));
    });
    editor_.retire(variable);
    note_fired(module_, Transformation::LargeConstants);
  }

  /// None unless every index is a constant.
  Value member_at(Value constant, std::span<const Value> path) {
    for (const Value index : path) {
      const std::optional<uint32_t> position = constant_position(module_, module_.type(constant), index);
      constant = position ? constant_member(module_, constant, *position) : Value{};
    }
    return constant;
  }

  Value table_for(const SurveyedVariable& variable, Value contents) {
    const Flags precision = module_[variable.value].flags & Flags{Flag::RelaxedPrecision};
    if (!tables_[contents]) {
      tables_.set(contents, editor_.add_global(variable.type, spv::StorageClass::Private, contents));
      module_.add_flags(tables_[contents], precision);
      module_.copy_annotations(variable.value, tables_[contents]);
    }
    const Value table = tables_[contents];
    if (used_tables_.empty() || used_tables_.back() != table) used_tables_.push_back(table);
    module_.set_flags(table, module_[table].flags - (Flags{Flag::RelaxedPrecision} - precision));
    module_.note_change();
    return table;
  }

  Module& module_;
  const ModuleVariables& variables_;
  VariableEditor editor_;
  ValueMap<Value> tables_;  // by their contents
  Vector<Value> used_tables_{module_.arena()};
};

}  // namespace

void share_large_constants(Module& module, ModuleVariables& variables) {
  // Kernels have no Private memory.
  if (!module.has(Feature::Structured) || module.has(Feature::PhysicalPointers) || !variables.refresh()) return;
  if (std::ranges::any_of(variables.all(), &SurveyedVariable::is_dynamic)) TableSharer(module, variables).run();
}

}  // namespace hone
