// Works out which pointers and images lead to memory that is decorated Coherent or Volatile.
#pragma once

#include "ir/function.h"
#include "ir/users.h"

namespace hone {

enum class Qualifier : uint8_t { Coherent, Volatile };
using Qualifiers = EnumSet<Qualifier, uint32_t>;

/// A pointer has the qualifiers of its variable and of the members on the way to it. They follow it through calls,
/// phis and local variables, and where two ways join it has those of both.
class QualifiedMemory {
 public:
  explicit QualifiedMemory(Module& module);

  /// Those of the pointer or image itself, and of any member of the `accessed` type.
  Qualifiers of(Value pointer, Type accessed = {}) const { return qualifiers_[pointer] | qualifiers_[accessed]; }

 private:
  Qualifiers decorated(Value object) const;
  Qualifiers on_member(Type type, uint64_t member) const;
  void survey_global(Value global);
  void survey_chain(Value chain, Type type, size_t first_index);
  void survey(const Function& function, Value value);
  bool leads_to_memory(Value value) const;
  void connect(Value from, Value to);
  void add(Value value, Qualifiers more);

  Module& module_;
  ValueMap<Qualifiers> qualifiers_;  // for a type, those of its members at any depth
  ValueMap<uint32_t> first_member_;  // where a struct's are in `members_`
  Vector<Qualifiers> members_;
  Users heirs_;
  Vector<Value> pending_;
};

}  // namespace hone
