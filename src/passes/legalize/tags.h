// Turns the references that a function holds into integers, which every pass can work on, and then back.
#pragma once

#include "passes/legalize/buffer_choices.h"
#include "passes/legalize/choices.h"
#include "passes/legalize/recipes.h"
#include "passes/legalize/references.h"

namespace hone {

/// Between `encode` and `branch_on_choices`, a placeholder stands wherever a held reference is used. It is an
/// OpImageTexelPointer of the tag, the tagged reference and a number for its group: no pass folds or speculates that.
class Tags final : public Choices {
 public:
  enum class Scope : uint8_t { AllReferences, ChoicesBetweenBuffers };

  Tags(Function& function, ReferenceTypes& types, Scope scope);

  /// Returns whether it changed anything. A reference that is derived from a held one and then held itself has to wait
  /// until the first is resolved.
  bool encode();

  Value selector(Value value) const override;
  void list_cases(Value choice, Vector<uint32_t>& cases) override;
  Value make(Value choice, uint32_t which, Value guard, Builder& builder) override;

 private:
  /// A reference that some value of a group can be. Values that flow into each other are one group.
  struct Candidate {
    uint32_t group;
    uint32_t tag;

    friend auto operator<=>(const Candidate&, const Candidate&) = default;
  };

  struct Flow {
    Value user;
    uint32_t position;
  };

  bool find_held();
  bool is_held(Value value) const { return groups_[value] != 0; }
  bool is_missing(Value value);
  bool passes_on(Value user, uint32_t position);
  bool find_flows(Value user);
  uint32_t group_of(Value value);
  void find_candidates();
  void encode_types();
  Type encoded(Type type);
  void retype(Value value);
  bool follow_tag(Value tag, Vector<uint32_t>& cases) const;

  Function& function_;
  Module& module_;
  ReferenceTypes& types_;
  Scope scope_;
  Recipes recipes_;
  Vector<Value> held_;
  ValueMap<uint32_t> groups_;  // one more than the position in `held_`
  Vector<uint32_t> parents_;   // likewise, a forest whose roots stand for the groups
  Vector<Flow> entries_;       // where a reference comes to be held
  Vector<Flow> uses_;          // where a held one is used
  Vector<Value> debug_;
  ValueMap<uint32_t> tags_;  // one more than the tag of each reference that comes to be held
  ValueMap<Type> encoded_;   // a type that has to wait is its own
  Vector<Candidate> candidates_;
};

}  // namespace hone
