// Reading and writing a member of a local through its whole value, in place of through an access chain.
#pragma once

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"

namespace hone {

/// Each call takes a load or store whose pointer is a chain of constant indices into a local.
class MemberAccess {
 public:
  explicit MemberAccess(Function& function)
      : function_(function), module_(function.module()), path_(function.arena()) {}

  /// Turns the load into an extract from `whole`.
  void extract(Value load, Value whole) {
    find_path(load);
    function_.rewrite(load, Op::CompositeExtract, {whole}, path_);
  }

  /// The value that the store leaves in `variable`, if that held `whole`.
  Value insert(Value store, Value variable, Value whole) {
    find_path(store);
    const Value changed =
        Builder::before(function_, store)
            .emit(Op::CompositeInsert, module_.type(whole), {module_.operand(store, 1), whole}, path_);
    function_.set_flags(changed, module_[variable].flags & Flags{Flag::RelaxedPrecision});
    return changed;
  }

 private:
  void find_path(Value access) {
    path_.clear();
    for (const Inst* chain = &module_[module_[access].id(0)]; is_access_chain(chain->op);
         chain = &module_[chain->id(0)]) {
      for (const Value index : reversed(chain->ids().subspan(1))) {
        path_.push_back(static_cast<Word>(integer_value(module_, index).value_or(0)));
      }
    }
    std::ranges::reverse(path_);
  }

  Function& function_;
  Module& module_;
  Vector<Word> path_;
};

}  // namespace hone
