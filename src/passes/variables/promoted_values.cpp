#include "passes/variables/promoted_values.h"

#include "ir/types.h"

namespace hone {
namespace {

// Many variables that are set deep in a nest each have a join at every level.
constexpr uint64_t max_joins_described_per_instruction = 4;

}  // namespace

PromotedValues::PromotedValues(Function& function, const LocalUses& uses, const Dominance& tree)
    : function_(function),
      module_(function.module()),
      uses_(uses),
      tree_(tree),
      declarations_(module_),
      histories_(function.arena(), uses.locals.size()),
      writers_(function.arena(), uses.locals.size()),
      starts_(function.arena()),
      bodies_(function.arena()) {}

void PromotedValues::survey(const LocalUse& use) {
  History& history = histories_[use.local];
  Block* const block = module_.block(use.user);
  if (use.kind == LocalUse::Store && !writers_.starts_with(use.local, block)) {
    writers_.push_front(use.local, block);
    history.has_several_writers = std::exchange(history.sole_writer, block) != nullptr;
  } else if (use.kind == LocalUse::Debug && declares(use)) {
    if (!history.declared_in) history.declared_in = block;
    if (!tree_.dominates(history.declared_in, block)) history.declared_in = function_.entry();
  }
}

void PromotedValues::describe_store(const LocalUse& use) {
  History& history = histories_[use.local];
  history.stored_in = module_.block(use.user);
  if (history.declared_in) declarations_.describe_write(use.user);
}

bool PromotedValues::has_one_history(const LocalUse& use) const {
  const History& history = histories_[use.local];
  const Block* const block = module_.block(use.user);
  if (block == history.stored_in || block == function_.entry() || !history.sole_writer) return true;
  return !history.has_several_writers && history.sole_writer != block && tree_.dominates(history.sole_writer, block);
}

void PromotedValues::start_with(const LocalUse& declaration, Value content) {
  if (content && module_.op(content) != Op::Undef) declarations_.describe(declaration.user, declaration.user, content);
}

void PromotedValues::start_unknown(const LocalUse& declaration) {
  if (misses_stores(module_, declaration.user)) declarations_.describe(declaration.user, declaration.user, {});
}

void PromotedValues::start_with_join(const LocalUse& declaration, uint32_t join) {
  starts_.push_back({declarations_.describe(declaration.user, declaration.user, {}), join});
}

void PromotedValues::resolve_starts(std::span<const LocalJoin> joins) {
  for (const Start start : starts_) {
    if (const Value phi = joins[start.join].phi) {
      function_.set_operand(start.debug, debug_operand::described, phi);
    } else if (!misses_stores(module_, start.debug)) {
      function_.erase(start.debug);
    }
  }
}

bool PromotedValues::has_joins(const History& history) const {
  return history.declared_in && history.sole_writer &&
         (history.has_several_writers || history.sole_writer != history.declared_in);
}

bool PromotedValues::has_joins() const {
  return std::ranges::any_of(histories_, [&](const History& history) { return has_joins(history); });
}

void PromotedValues::describe_joins(std::span<const LocalJoin> joins, const Lists<Block*>& frontiers) {
  struct Meeting {
    uint32_t local = UINT32_MAX;  // the last that has a join here
    Value phi{};
  };
  Vector<Meeting> meetings(function_.arena(), function_.blocks().size());
  bodies_.resize(meetings.size());
  Vector<Block*> found(function_.arena());
  uint64_t budget = max_joins_described_per_instruction * (function_.size() + uses_.uses.size());
  for (uint32_t local = 0; local < histories_.size() && budget != 0; ++local) {
    const Block* const home = histories_[local].declared_in;
    if (!has_joins(histories_[local])) continue;
    found.clear();
    const auto add_frontier_of = [&](const Block* writer) {
      frontiers.for_each(writer->index, [&](Block* block) {
        if (meetings[block->index].local == local || block == home || !tree_.dominates(home, block)) return;
        meetings[block->index] = {local, {}};
        found.push_back(block);
      });
    };
    writers_.for_each(local, add_frontier_of);
    for (uint32_t i = 0; i < found.size(); ++i) add_frontier_of(found[i]);
    for (; !joins.empty() && joins.front().local <= local; joins = joins.subspan(1)) {
      if (joins.front().local == local) meetings[joins.front().block->index].phi = joins.front().phi;
    }
    for (const Block* block : found) describe_join(local, block, meetings[block->index].phi);
    budget -= std::min<uint64_t>(budget, found.size());
  }
}

void PromotedValues::describe_join(uint32_t local, const Block* block, Value phi) {
  Value& body = bodies_[block->index];
  if (!body) body = function_.body(block);
  declarations_.for_each(variable(local), [&](Value declaration) {
    if (!declarations_.is_alive_at(declaration, body)) return;
    const Type type = pointee(module_, module_.type(variable(local)));
    declarations_.describe(declaration, body, phi ? phi : lost_value(module_, module_[declaration], type));
  });
}

}  // namespace hone
