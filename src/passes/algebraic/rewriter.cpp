#include "passes/algebraic/rewriter.h"

#include <string>

#include "ir/effects.h"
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
  for (const uint16_t pattern : matcher_.candidates(value)) {
    const Occasions when = table_.rules[table_.patterns[pattern].rule].when;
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
  if (!uses_) {
    uses_.emplace(module_);
    for (const Block* block : function_.blocks()) {
      for (const Value user : function_.instructions(block)) {
        if (is_debug(module_.op(user))) continue;
        Value previous{};  // a square or a splat is one user
        for (const Value operand : module_.operands(user)) {
          if (operand != std::exchange(previous, operand)) uses_->set(operand, (*uses_)[operand] + 1);
        }
      }
    }
  }
  return match.all_operations(
      [&](Value value, const Term& /*term*/) { return value == match.root() || (*uses_)[value] <= 1; });
}

void Rewriter::note_firing(const Match& match) {
  fired_[firings_++] = match.rule;
  if (module_.tally) module_.tally->add(table_.names + match.rule->name);
  if (!uses_) return;
  // What the result names may have gained a user, or all of the root's.
  const uint32_t gain = module_.is_replaced(match.root()) ? (*uses_)[match.root()] : 1;
  for (const Value named : std::span(match.names).subspan(1)) uses_->set(named, (*uses_)[named] + gain);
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
