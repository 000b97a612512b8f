// A recipe says how to derive a reference again, from global variables and the values of its indices.
#pragma once

#include <optional>

#include "ir/builder.h"

namespace hone {

/// Recipes are numbered from zero, and that number is a reference's tag. The indices that are not constants travel
/// beside the tag, in slots: a tagged reference is a struct of the tag and the slots, or without slots the tag alone.
class Recipes {
 public:
  explicit Recipes(Module& module);

  /// The tag of a reference, or none if something other than derivations and variables leads to it.
  std::optional<uint32_t> add(Value reference);
  Type type(uint32_t tag) const { return steps_[recipes_[tag].end_step - 1].type; }

  /// What stands for references of a type. All their recipes must have been added.
  Type tagged_type(Type reference);
  Value make_tagged(uint32_t tag, Builder& builder);
  /// Derives the reference. With a `guard`, the indices are zero unless that holds.
  Value derive(uint32_t tag, Value tagged, Value guard, Builder& builder);

 private:
  struct Operand {
    enum Kind : uint8_t { Fixed, Step, Slot, Literal };

    Kind kind;
    Value value;      // the operand itself, or what goes into the slot
    uint32_t number;  // of the step in its recipe, or of the member that is the slot; or the literal

    friend bool operator==(const Operand&, const Operand&) = default;
  };

  struct Step {
    Op op;
    Flags flags;
    Type type;
    uint32_t operand_count;

    friend bool operator==(const Step&, const Step&) = default;
  };

  struct Recipe {
    uint32_t first_step, end_step;
    uint32_t first_operand, end_operand;
  };

  struct Slot {
    Type reference;
    Type type;
  };

  std::span<const Step> steps(const Recipe& recipe) const;
  std::span<const Operand> operands(const Recipe& recipe) const;
  bool is_fixed(Value value) const;
  bool add_step(Value value, const Recipe& recipe, uint32_t depth);
  void assign_slots(const Recipe& recipe, Type reference);

  Module& module_;
  Vector<Recipe> recipes_;
  Vector<Step> steps_;
  Vector<Operand> operands_;
  Vector<Slot> slots_;
  HashTable<uint32_t> known_;  // one more than each tag
};

/// A select of scalars, vectors or tagged references that is valid in every version of SPIR-V.
Value select_by_members(Module& module, Builder& builder, Value condition, Value if_true, Value if_false);

}  // namespace hone
