#include "passes/algebraic/rewriter.h"

#include <string>

#include "passes/algebraic/replacement.h"

namespace hone::algebra {

Rewriter::Rewriter(Function& function, const Dominance& dominance, Occasions occasions, const RuleTable& table)
    : function_(function),
      module_(function.module()),
      table_(table),
      occasions_(occasions),
      matcher_(module_, table, occasions.empty() ? table.early_roots : table.late_roots),
      calculator_(function, dominance, table),
      pending_(function.arena()) {}

bool Rewriter::try_rules(Value value) {
  if (firings_ == max_firings) {
    if (checked_build) report_cycle();
    return false;
  }
  calculator_.forget_facts();
  for (const uint16_t number : matcher_.candidates(value)) {
    const Pattern& pattern = table_.patterns[number];
    const Occasions when = table_.rules[pattern.rule].when;
    Match match;
    if (!(when - occasions_).empty() || !matcher_.bind(pattern, value, match)) continue;
    if ((when.has(Occasion::UsedOnce) && !inner_values_die(match)) || !calculator_.condition_holds(match)) continue;
    if (!matcher_.confirm(match) || !replace_match(function_, table_, match, calculator_, pending_)) continue;
    note_firing(match);
    return true;
  }
  return false;
}

// Work from another block stays there, where it may run less often.
bool Rewriter::inner_values_die(const Match& match) {
  const Block* const home = module_.block(match.root());
  if (!match.all_operations([&](Value value, const Term& /*term*/) { return module_.block(value) == home; }))
    return false;
  if (!uses_) uses_.emplace(function_, SharedValues::Repeats::AreFree);
  return match.all_operations(
      [&](Value value, const Term& /*term*/) { return value == match.root() || !uses_->is_shared(value); });
}

void Rewriter::note_firing(const Match& match) {
  fired_[firings_++] = match.rule;
  if (module_.tally) module_.tally->add(table_.names + match.rule->name);
  if (!uses_) return;
  // What the result names may have gained a user, or all of the root's.
  for (const Value named : std::span(match.names).subspan(1))
    module_.is_replaced(match.root()) ? uses_->add_uses_of(match.root(), named) : uses_->add_use(named);
}

void Rewriter::report_cycle() const {
  std::string message = "these rules undo each other:";
  const std::span<const Rule* const> recent = std::span(fired_).last(max_firings / 2);
  for (auto rule = recent.begin(); rule != recent.end(); ++rule) {
    if (std::find(recent.begin(), rule, *rule) == rule) message.append(" ").append(table_.names + (*rule)->name);
  }
  throw InternalError(message);
}

}  // namespace hone::algebra
