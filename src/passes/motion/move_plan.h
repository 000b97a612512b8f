// Moves that are planned, but not yet known to pay.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

/// One instruction says little about registers: moving a product may keep two factors alive, unless they move too. So
/// instructions that feed each other form a group, which is judged as a whole.
class MovePlan {
 public:
  struct Balance {
    int64_t work = 0;       // that is no longer done every time
    int64_t registers = 0;  // that are needed in addition, between the old place and the new
  };

  struct Move {
    Value value;
    Block* target;
    uint32_t leader;  // another move of the same group, or this one
    Balance balance;  // of the group, in the move that leads it
  };

  explicit MovePlan(Module& module) : moves_(module.arena()), numbers_(module) {}

  /// In the order of `add`.
  std::span<Move> moves() { return moves_; }
  Move* find(Value value) { return numbers_[value] != 0 ? &moves_[numbers_[value] - 1] : nullptr; }

  void add(Value value, Block* target) {
    moves_.push_back({value, target, moves_.size(), {}});
    numbers_.set(value, moves_.size());
  }

  /// All groups must be joined before any balance is written.
  void join(const Move& a, const Move& b) { moves_[leader(a)].leader = leader(b); }
  Balance& balance(const Move& move) { return moves_[leader(move)].balance; }

  /// The position in `moves` that stands for the whole group.
  uint32_t leader(const Move& move) {
    uint32_t at = move.leader;
    while (moves_[at].leader != at) at = moves_[at].leader = moves_[moves_[at].leader].leader;
    return at;
  }

 private:
  Vector<Move> moves_;
  ValueMap<uint32_t> numbers_;  // from 1
};

}  // namespace hone
