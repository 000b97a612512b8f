// Says in DebugValues what the declared locals that are being promoted hold.
//
//   declare x, v;  v = a;  if (c) v = b;      =>      x = a;  if (c) { x = b }  x = phi(a, b)
//
// Each store gives one, and so does each join. No phi is made for the sake of debug information: where there is none,
// the value is lost, since no one id holds it on all the ways there.
#pragma once

#include "analysis/local_uses.h"
#include "passes/debug/declarations.h"
#include "passes/variables/frontiers.h"

namespace hone {

class PromotedValues {
 public:
  PromotedValues(Function& function, const LocalUses& uses, const Dominance& tree);

  /// Takes each use of each promoted local, in order, before any is rewritten.
  void survey(const LocalUse& use);

  // For the walk that rewrites the uses.

  void describe_store(const LocalUse& use);
  bool declares(const LocalUse& use) { return use.pointer == variable(use.local) && declarations_.add(use.user); }
  /// Whether the local is sure to hold, at this use, what the walk has last stored in it.
  bool has_one_history(const LocalUse& use) const;
  void start_with(const LocalUse& declaration, Value content);
  void start_unknown(const LocalUse& declaration);
  void start_with_join(const LocalUse& declaration, uint32_t join);

  // Once the phis are made. The joins are in the order of their locals.

  void resolve_starts(std::span<const LocalJoin> joins);
  bool has_joins() const;
  void describe_joins(std::span<const LocalJoin> joins, const Lists<Block*>& frontiers);

 private:
  struct History {
    const Block* declared_in = nullptr;  // dominates all declarations
    const Block* sole_writer = nullptr;
    const Block* stored_in = nullptr;  // by the walk, last
    bool has_several_writers = false;
  };

  struct Start {
    Value debug;
    uint32_t join;
  };

  Value variable(uint32_t local) const { return uses_.locals[local].variable; }
  bool has_joins(const History& history) const;
  void describe_join(uint32_t local, const Block* block, Value phi);

  Function& function_;
  Module& module_;
  const LocalUses& uses_;
  const Dominance& tree_;
  Declarations declarations_;
  Vector<History> histories_;  // one for each local
  Lists<Block*> writers_;
  Vector<Start> starts_;
  Vector<Value> bodies_;  // by block, once looked up
};

}  // namespace hone
