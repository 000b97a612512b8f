// Turns local variables into SSA values.
//
//   if (c) v = a; else v = b;  use(v)      =>      if (c) {} else {}  use(phi(a, b))
//
// Only loads and stores may see the address, so each load yields what the nearest store left. Where two stores can
// reach a block, on their iterated dominance frontier, a join is noted. It becomes a phi only once a load needs it.
#include "analysis/cache.h"
#include "passes/passes.h"
#include "passes/variables/frontiers.h"
#include "passes/variables/member_access.h"
#include "passes/variables/promoted_values.h"

namespace hone {
namespace {

/// What a variable holds: nothing yet, a value, or whatever a join brings.
class Content {
 public:
  Content() = default;
  static Content of(Value value) { return Content(value.index); }
  static Content of_join(uint32_t join) { return Content(join | join_bit); }

  bool is_join() const { return (bits_ & join_bit) != 0; }
  uint32_t join() const { return bits_ & ~join_bit; }
  Value value() const { return {bits_}; }

 private:
  static constexpr uint32_t join_bit = 1U << 31;

  explicit Content(uint32_t bits) : bits_(bits) {}

  uint32_t bits_ = 0;
};

class Promoter {
 public:
  Promoter(Function& function, bool through_access_chains)
      : function_(function),
        module_(function.module()),
        arena_(function.arena()),
        tree_(dominance(function)),
        uses_(local_uses(function)),
        members_(function),
        slots_(arena_, uses_.locals.size()),
        joins_(arena_),
        joins_in_(arena_, function.blocks().size()),
        incoming_(arena_),
        unfilled_(arena_),
        history_(arena_) {
    for (uint32_t i = 0; i < slots_.size(); ++i) {
      const Local& local = uses_.locals[i];
      const std::span<const Value> initializer = module_[local.variable].ids();
      slots_[i].is_promoted = !local.escapes && !local.is_dynamic && (through_access_chains || !local.has_chains);
      if (!initializer.empty()) slots_[i].content = Content::of(initializer[0]);
      const Flags traits = module_[type_of(i)].flags;
      slots_[i].needs_definition = traits.has(Flag::Opaque) && !traits.has(Flag::Handle) && initializer.empty();
    }
  }

  void run() {
    if (std::ranges::none_of(slots_, &Slot::is_promoted)) return;
    const bool holds_pointers = std::ranges::any_of(slots_, &Slot::needs_definition);
    if (function_.blocks().size() > 1 || holds_pointers) place_joins();
    if (module_.debug_import) find_declarations();
    rename();
    fill_phis();
    if (values_) describe_joins();
    for (uint32_t i = 0; i < slots_.size(); ++i) {
      if (!slots_[i].is_promoted) continue;
      function_.erase(uses_.locals[i].variable);
      note_fired(module_, Transformation::PromoteLocals);
    }
  }

 private:
  struct Slot {
    Content content;
    bool is_promoted = false;
    bool needs_definition = false;  // holds a logical pointer, which OpUndef cannot stand in for
    bool crosses_blocks = false;    // some read is not preceded by a store of the whole in its block
    uint32_t last_read = 0;         // the greatest index of a block with such a read
    const Block* region = nullptr;  // dominates every access, and stores the whole first
    const Block* overwritten_in = nullptr;
  };

  using Join = LocalJoin;

  struct Change {
    uint32_t local;
    Content before;
  };

  Value variable(uint32_t local) const { return uses_.locals[local].variable; }
  Type type_of(uint32_t local) const { return pointee(module_, module_.type(variable(local))); }

  /// Notes where each variable is read, and returns the blocks that write it.
  Lists<Block*> survey() {
    Lists<Block*> writers(arena_, slots_.size());
    for (const LocalUse& use : uses_.uses) {
      Slot& slot = slots_[use.local];
      if (!slot.is_promoted || (use.kind != LocalUse::Load && use.kind != LocalUse::Store)) continue;
      Block* const block = module_.block(use.user);
      const bool overwrites = use.kind == LocalUse::Store && use.pointer == variable(use.local);
      if (!slot.region && overwrites) slot.region = block;
      if (!slot.region || (slot.region != block && !tree_.dominates(slot.region, block))) {
        slot.region = function_.entry();
        slot.is_promoted = !slot.needs_definition;
      }
      if (overwrites) slot.overwritten_in = block;
      if (slot.overwritten_in != block) {
        slot.crosses_blocks = true;
        slot.last_read = std::max(slot.last_read, block->index);
      }
      if (use.kind == LocalUse::Store && !writers.starts_with(use.local, block)) writers.push_front(use.local, block);
    }
    return writers;
  }

  void place_joins() {
    const Lists<Block*> writers = survey();
    if (std::ranges::none_of(slots_, &Slot::crosses_blocks)) return;
    frontiers_ = dominance_frontiers(function_, tree_);
    if (!frontiers_) {
      for (Slot& slot : slots_) slot.is_promoted &= !slot.crosses_blocks;
      return;
    }
    const Constructs& nesting = constructs(function_);
    const auto may_be_read_from = [&](const Slot& slot, Block* block) {
      if (block == slot.region || !tree_.dominates(slot.region, block)) return false;
      return block->index <= slot.last_read || nesting.loop_around(block) || !module_.has(Feature::Structured);
    };

    Vector<uint32_t> joined_for(arena_, function_.blocks().size(), UINT32_MAX);
    Vector<Block*> found(arena_);
    for (uint32_t local = 0; local < slots_.size(); ++local) {
      Slot& slot = slots_[local];
      if (!slot.is_promoted || !slot.crosses_blocks) continue;
      found.clear();
      const auto add_frontier_of = [&](const Block* writer) {
        frontiers_->for_each(writer->index, [&](Block* block) {
          if (std::exchange(joined_for[block->index], local) != local && may_be_read_from(slot, block))
            found.push_back(block);
        });
      };
      writers.for_each(local, add_frontier_of);
      for (uint32_t i = 0; i < found.size(); ++i) add_frontier_of(found[i]);

      slot.is_promoted = std::ranges::all_of(found, [&](const Block* block) {
        return can_phi(module_, type_of(local)) && block->predecessors.size() <= max_phi_predecessors;
      });
      if (!slot.is_promoted) continue;
      for (Block* block : found) {
        joins_in_.push_front(block->index, joins_.size());
        joins_.push_back({block, local, incoming_.size(), {}});
        incoming_.extend(block->predecessors.size());
      }
    }
  }

  // Walks the dominator tree, and takes back what a subtree has stored on leaving it.
  void rename() {
    struct Scope {
      const Block* block;
      uint32_t history_size;
    };
    Vector<Scope> scopes(arena_);
    const LocalUse* use = uses_.uses.begin();
    for (const Block* block : tree_.preorder()) {
      while (!scopes.empty() && scopes.back().block != tree_.parent(block)) undo_until(scopes.pop_back().history_size);
      scopes.push_back({block, history_.size()});

      joins_in_.for_each(block->index, [&](uint32_t join) { write(joins_[join].local, Content::of_join(join)); });
      for (; use != uses_.uses.end() && module_.block(use->user) == block; ++use) {
        if (slots_[use->local].is_promoted) rewrite(*use);
      }
      for (const Edge edge : block->successors) {
        joins_in_.for_each(edge.block->index, [&](uint32_t join) {
          incoming_[joins_[join].incoming + edge.position] = slots_[joins_[join].local].content;
        });
      }
    }
  }

  void rewrite(const LocalUse& use) {
    const bool is_whole = use.pointer == variable(use.local);
    if (use.kind == LocalUse::Load) {
      const Value whole = read(use.local);
      return is_whole ? function_.replace(use.user, whole) : members_.extract(use.user, whole);
    }
    if (use.kind == LocalUse::Debug) return rewrite_debug(use);
    if (use.kind == LocalUse::Store) {
      if (values_) values_->describe_store(use);
      const Value stored =
          is_whole ? module_.operand(use.user, 1) : members_.insert(use.user, variable(use.local), read(use.local));
      write(use.local, Content::of(stored));
    }
    if (use.kind == LocalUse::Chain) note_fired(module_, Transformation::ConvertAccessChains);
    function_.erase(use.user);
  }

  void find_declarations() {
    if (!can_describe_values(module_)) return;
    values_.emplace(function_, uses_, tree_);
    for (const LocalUse& use : uses_.uses) {
      if (slots_[use.local].is_promoted) values_->survey(use);
    }
  }

  /// What is there already, such as an argument or an initializer, is the value that a declared variable starts with.
  void rewrite_debug(const LocalUse& use) {
    const Slot& slot = slots_[use.local];
    const Block* const block = module_.block(use.user);
    // Joins are placed, and stores taken back, only as far as loads need it.
    const bool is_tracked =
        slot.crosses_blocks && block->index <= slot.last_read && tree_.dominates(slot.region, block);
    if (values_ && values_->declares(use)) {
      if (!is_tracked && !values_->has_one_history(use)) {
        values_->start_unknown(use);
      } else if (slot.content.is_join()) {
        values_->start_with_join(use, slot.content.join());
      } else {
        values_->start_with(use, slot.content.value());
      }
    }
    lose_value(function_, use.user);
  }

  void describe_joins() {
    values_->resolve_starts(joins_);
    if (!values_->has_joins()) return;
    if (!frontiers_) frontiers_ = dominance_frontiers(function_, tree_);
    if (frontiers_) values_->describe_joins(joins_, *frontiers_);
  }

  void write(uint32_t local, Content content) {
    Slot& slot = slots_[local];
    if (slot.crosses_blocks) history_.push_back({local, slot.content});
    slot.content = content;
  }

  void undo_until(uint32_t size) {
    while (history_.size() > size) {
      const Change change = history_.pop_back();
      slots_[change.local].content = change.before;
    }
  }

  Value read(uint32_t local) { return value_of(slots_[local].content, local); }

  Value value_of(Content content, uint32_t local) {
    if (!content.is_join()) return content.value() ? content.value() : undef(module_, type_of(local));
    Join& join = joins_[content.join()];
    if (!join.phi) {
      join.phi = add_phi(function_, join.block, type_of(local), {});
      function_.set_flags(join.phi, module_[variable(local)].flags & Flags{Flag::RelaxedPrecision});
      unfilled_.push_back(content.join());
    }
    return join.phi;
  }

  void fill_phis() {
    while (!unfilled_.empty()) {
      const Join join = joins_[unfilled_.pop_back()];
      for (uint32_t i = 0; i < join.block->predecessors.size(); ++i) {
        function_.set_operand(join.phi, i, value_of(incoming_[join.incoming + i], join.local));
      }
    }
  }

  Function& function_;
  Module& module_;
  Arena& arena_;
  const Dominance& tree_;
  const LocalUses& uses_;
  MemberAccess members_;
  Vector<Slot> slots_;  // one for each local
  Vector<Join> joins_;
  Lists<uint32_t> joins_in_;  // by block
  Vector<Content> incoming_;
  Vector<uint32_t> unfilled_;  // joins whose phi has no operands yet
  Vector<Change> history_;
  std::optional<Lists<Block*>> frontiers_;
  std::optional<PromotedValues> values_;  // with debug information
};

}  // namespace

void promote_locals(Function& function, bool through_access_chains) {
  if (function.has_variables()) Promoter(function, through_access_chains).run();
}

}  // namespace hone
