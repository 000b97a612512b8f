// Finds the ifs whose arms may run whatever the condition is, and lays the arms one after the other.
//
//   if (c) { a } else { b }  r = phi(x, y)    =>    a; b; r = select(c, x, y)
//
// No instruction moves: the blocks are joined anew, and merging blocks makes one of them later. Each if that has been
// flattened leaves a summary, so that the ifs around it do not look at its code again.
#pragma once

#include <optional>

#include "ir/flow_editor.h"

namespace hone {

/// An if that does nothing but kill, terminate or demote.
struct DiscardGuard {
  Block* header = nullptr;
  Op discard = Op::Nop;
  bool way = true;  // on which it does

  explicit operator bool() const { return header != nullptr; }
};

/// The discard that the arm of an if consists of, if it does.
DiscardGuard find_discarding_arm(const Function& function, Block* header);
/// The same, if the other way leads straight to the merge.
DiscardGuard find_discard_guard(const Function& function, Block* header);

/// The straight code that an edge of a branch leads into.
struct Arm {
  Block* last = nullptr;  // the branch's own block, if the arm is empty
  Edge end{};             // to the first block that is not part of it
  unsigned work = 0;
  DiscardGuard guard;
};

/// A branch whose two arms end at the same block.
struct Diamond {
  Block* header;
  Arm if_true;
  Arm if_false;

  Block* join() const { return if_true.end.block; }
};

class Flattener {
 public:
  /// How many guards an arm may hold.
  enum class Guards : uint8_t { None, OneInEachArm };

  Flattener(Function& function, FlowEditor& editor, Guards guards)
      : function_(function),
        module_(function.module()),
        editor_(editor),
        guards_(guards),
        summaries_(function.arena()),
        followed_(function.arena()) {}

  /// Obeys the hints of `header`. Without one the arms may cost `budget`, and no more instructions may come than go.
  std::optional<Diamond> find_diamond(Block* header, unsigned budget);
  /// For what was found last. A guard then discards only where its arm would have run.
  void flatten(const Diamond& diamond);

  /// Follows the way past a discarding arm: to the end of the other arm, or without one to the next guard.
  Arm find_way_past(const DiscardGuard& guard, unsigned budget);
  /// Readies the arms found last for invocations that did not run them before.
  void speculate();

 private:
  struct Summary {
    Block* last = nullptr;
    unsigned work = 0;
  };

  Arm follow(Block* header, bool way, unsigned budget, bool to_next_guard = false);
  bool add_work(const Block* block, unsigned& work, unsigned budget) const;
  bool can_afford_selects(const Diamond& diamond, bool at_any_price);
  void narrow_guard(const DiscardGuard& guard, Value condition, bool way);

  Function& function_;
  Module& module_;
  FlowEditor& editor_;
  Guards guards_;
  Vector<Summary> summaries_;  // by the index of what was the header; empty until there is one
  Vector<Block*> followed_;    // the blocks of the arms found last, but for those that a summary covers
  unsigned select_work_ = 0;   // of the diamond found last
};

}  // namespace hone
