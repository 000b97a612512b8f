// Which parts of each value are needed: components of vectors, and members of anything else, to any depth.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

/// A set of parts of one value. For a vector it is a mask of components. For an aggregate it is a node of
/// `DemandTrees`. `Nothing` and `All` mean the same for every type.
enum class Demand : uint32_t { Nothing = 0, All = UINT32_MAX };

inline constexpr uint32_t max_demanded_lanes = 16;

/// Sets of members as binary trees that halve the range of indices, with each member's own set at its leaf. The trees
/// never change and share their nodes, so to add or remove one member of 100,000 makes 17 nodes.
class DemandTrees {
 public:
  explicit DemandTrees(Module& module);

  /// What is needed of the part that `path` selects from a value of `type`.
  Demand at(Demand whole, Type type, std::span<const Word> path) const;
  /// The same set, but with `part` for what is needed there. `All` if the path leads nowhere.
  Demand with(Demand whole, Type type, std::span<const Word> path, Demand part);
  /// Returns `a` itself if `b` adds nothing to it.
  Demand unite(Demand a, Demand b);

  /// The nodes and unions made so far.
  uint64_t work() const { return work_; }

 private:
  using Halves = std::array<Demand, 2>;

  struct Turn {
    Demand from;
    bool is_upper;
  };

  struct Union {
    Demand a;
    Demand b;
    Demand result;

    explicit operator bool() const { return result != Demand::Nothing; }
  };

  uint32_t width(Type type) const;
  Type part_type(Type type, Word index) const;
  Halves halves(Demand demand) const;
  Demand join(Halves parts);
  template <class Visit>
  Demand descend(Demand demand, uint32_t count, uint32_t index, Visit visit) const;
  std::optional<Demand> known_union(Demand a, Demand b);
  Union& slot_for(Demand a, Demand b);

  const Module& module_;
  Vector<Halves> nodes_;
  HashTable<Union> unions_;
  Vector<Turn> turns_;
  Vector<Halves> pending_;
  uint64_t work_ = 0;
};

/// Whether the opcode does to each component of a vector what it does to a scalar. A few keep scalar operands, and
/// `VectorTimesScalar` has `FMul` for its scalar form.
bool has_scalar_form(Op op);

/// Whether each component of the vector result is a function of the same component of each vector operand.
bool works_by_component(const Module& module, const Inst& inst);

/// False only if nothing that could do without some of its parts is taken apart or overwritten. It costs little.
bool may_have_unneeded_parts(const Function& function);

/// Nothing is needed until an effect is shown to depend on it. Debug information needs nothing.
class Demands {
 public:
  /// What becomes of the parts that are not needed, which decides what has to count as needed.
  struct Policy {
    bool tracks_aggregates;
    bool tracks_vector_work;  // and not only inserts into vectors
    bool dead_code_goes;      // otherwise it still runs, and undefined operands could make it misbehave
  };

  Demands(Function& function, Policy policy);

  /// False if the sets grew too large to finish, and nothing may be concluded.
  bool is_complete() const { return is_complete_; }
  Demand operator[](Value value) const { return demands_[value]; }
  /// The needed instructions that may have operands, or parts of them, that they do not need.
  std::span<const Value> selective() const { return selective_; }
  /// What an insert needs of the object that it puts in.
  Demand of_inserted(Value insert) const;

 private:
  void visit(Value value);
  bool is_root(const Inst& inst) const;
  bool is_selective(const Inst& inst) const;
  void need(Value value, Demand demand);
  void pass_on(const Inst& inst, Demand demand);
  void pass_to_lanes(const Inst& inst, Demand demand);

  Module& module_;
  Policy policy_;
  DemandTrees trees_;
  ValueMap<Demand> demands_;
  ValueMap<uint32_t> number_of_;  // for what the walk has passed, one more than its position in `passed_`
  Vector<Value> selective_;

  struct Passed {
    Value value;
    uint8_t revisits;
    bool is_queued;
    bool is_listed;  // in `selective_`
  };
  Vector<Passed> passed_;
  Vector<uint32_t> queue_;      // a heap of positions in `passed_`, for this trip
  Vector<uint32_t> next_trip_;  // those that this trip has passed already
  uint32_t position_ = 0;       // of the instruction at hand
  bool is_complete_ = false;
};

}  // namespace hone
