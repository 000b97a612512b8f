// Loops. Each one that can repeat has a counter that nothing else writes, so it ends within a few trips.

#include <algorithm>

#include "generator/constants.h"
#include "generator/counters.h"
#include "generator/edges.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/results.h"
#include "generator/statements.h"

namespace hone::generator {
namespace {

enum class Form : uint8_t {
  TestInHeader,
  TestAfterHeader,  // glslang's for and while
  TestInLatch,      // do-while
  SingleBlock,
  LeftByReturn,  // while (true) { if (done) return; ... }
  WhileFalse,    // do { ... } while (false)
  EndsInBreak,   // while (true) { ...; break; }, whose continue target is unreachable
};

class LoopWriter {
 public:
  LoopWriter(Body& body, Form form) : body_(body), form_(form) {}

  void write(unsigned budget) {
    if (repeats()) start_counter();
    start_carried_values();
    {
      const Override deeper(body_.loop_depth, body_.loop_depth + (repeats() ? plan_.depth : 0));
      body_.deepest_loop = std::max(body_.deepest_loop, body_.loop_depth);
      write_header(budget);
      if (form_ != Form::SingleBlock) write_body(budget);
      write_latch(budget);
    }
    enter_merge(body_, merge_, header_end_);
    if (!body_.is_open()) return;
    if (repeats() && random_.chance(30)) observe_value(body_, counter());
    if (!carried_.empty() && random_.chance(40)) observe_value(body_, carried_.back().phi);
  }

 private:
  struct Carried {
    Value phi;
    Id initial = 0;
  };

  [[nodiscard]] bool repeats() const { return form_ != Form::WhileFalse && form_ != Form::EndsInBreak; }
  [[nodiscard]] bool tests_in_latch() const { return form_ == Form::TestInLatch || form_ == Form::SingleBlock; }

  void start_counter() {
    plan_ = draw_counter(body_, tests_in_latch());
    if (!counter_is_variable_) {
      carried_.push_back({{body_.module.new_id(), plan_.initial.type, plan_.range}, plan_.initial.id});
      return;
    }
    counter_variable_ = new_variable(body_, plan_.initial.type);
    store(body_, counter_variable_, plan_.initial);
    counter_variable_.writable = false;
    body_.scope().places.push_back(counter_variable_);
  }

  void start_carried_values() {
    TypeRef type = random_type(body_);
    for (unsigned count = random_.below(4); count > 0; --count) {
      if (random_.chance(body_.profile.through_memory)) continue;
      // Phis of one type can swap their values.
      if (random_.chance(50)) type = random_type(body_);
      carried_.push_back({{body_.module.new_id(), type}, bounded_operand(body_, type).id});
    }
  }

  Value counter() { return counter_is_variable_ ? load(body_, counter_variable_) : carried_[0].phi; }

  Value step_counter(const Value& count) {
    const Value next = compute(body_, plan_.advance, count.type, {count, plan_.step}, plan_.range);
    if (counter_is_variable_) store(body_, counter_variable_, next);
    return next;
  }

  void test_counter(const Value& count, Target& go_on, Target& stop) {
    const Values operands = plan_.limit_first ? Values{plan_.limit, count} : Values{count, plan_.limit};
    const Value test = compute(body_, plan_.comparison, body_.types.boolean(), operands);
    branch_if(body_, test, plan_.stops_if_true ? stop : go_on, plan_.stops_if_true ? go_on : stop);
  }

  // Code that stays in its place in the loop: no break, no continue and no return.
  void confined_statements(unsigned budget, bool straight) {
    const Override no_exits(body_.exits, Exits{.may_return = false});
    const Override one_block(body_.straight, straight);
    nested_statements(body_, random_.below(budget + 1), 0);
  }

  void write_header(unsigned budget) {
    branch(body_, header_);
    const Cursor& preheader = header_.predecessors[0];
    body_.begin(header_.label, preheader.scope, preheader.reachable);
    for (const Carried& carried : carried_) define(body_, carried.phi);
    if (form_ == Form::SingleBlock || random_.chance(20)) confined_statements(budget / 4, true);

    declare_loop(body_, merge_, form_ == Form::SingleBlock ? header_.label : continue_.label);
    header_end_ = body_.cursor();
  }

  void test_at_top(unsigned budget) {
    Target first = body_.new_target();
    if (form_ == Form::TestInHeader) {
      test_counter(counter(), first, merge_);
    } else {
      branch(body_, first);
    }
    enter(body_, first);
    if (form_ != Form::TestAfterHeader && form_ != Form::LeftByReturn) return;

    if (random_.chance(25)) confined_statements(budget / 5, false);
    Target rest = body_.new_target();
    if (form_ == Form::TestAfterHeader) {
      test_counter(counter(), rest, merge_);
    } else {
      Target done = body_.new_target();
      body_.declare_merge(Op::SelectionMerge, {rest.label, word(spv::SelectionControl::None)});
      test_counter(counter(), rest, done);
      enter(body_, done);
      leave_function(body_);
    }
    enter(body_, rest);
  }

  void exit_at_some_count() {
    Target rest = body_.new_target();
    const Value test = test_some_count(body_, plan_, counter());
    branch_if(body_, test, random_.chance(75) ? merge_ : continue_, rest);
    enter(body_, rest);
  }

  void write_body(unsigned budget) {
    test_at_top(budget);
    const Override inside(body_.exits, Exits{.loop_merge = form_ == Form::LeftByReturn ? nullptr : &merge_,
                                             .loop_continue = form_ == Form::EndsInBreak ? nullptr : &continue_,
                                             .may_return = body_.exits.may_return});
    const Override known(body_.counter, plan_.most ? SmallNumber{counter(), *plan_.most} : body_.counter);
    if (repeats() && form_ != Form::LeftByReturn && random_.chance(20)) exit_at_some_count();
    nested_statements(body_, random_.between(budget / 4, budget * 3 / 4), 6);
    if (body_.is_open()) branch(body_, form_ == Form::EndsInBreak ? merge_ : continue_);
  }

  Value next_value(const Value& phi) {
    if (!body_.cursor().reachable && random_.chance(50)) return undefined(body_.program, phi.type);
    if (const Value other = random_.pick(carried_).phi; other.type == phi.type && random_.chance(25)) return other;
    return random_.chance(50) ? updated(body_, phi) : bounded_operand(body_, phi.type);
  }

  void write_latch(unsigned budget) {
    if (form_ != Form::SingleBlock) {
      enter_declared(body_, continue_, header_end_);
      if (random_.chance(30)) confined_statements(budget / 4, false);
    }
    const Value old_count = repeats() ? counter() : Value{};
    const Value count = repeats() ? step_counter(old_count) : Value{};
    for (size_t i = 0; i < carried_.size(); ++i) {
      const bool is_counter = i == 0 && repeats() && !counter_is_variable_;
      const Value next = is_counter ? count : next_value(carried_[i].phi);
      body_.add_phi(header_end_.block, carried_[i].phi,
                    {carried_[i].initial, body_.label(header_.predecessors[0]), next.id, body_.label(body_.cursor())});
    }

    if (tests_in_latch()) {
      test_counter(plan_.tested == Tested::NewAtBottom ? count : old_count, header_, merge_);
    } else if (form_ == Form::WhileFalse) {
      branch_if(body_, bool_constant(body_.program, false), header_, merge_);
    } else if (form_ != Form::LeftByReturn && random_.chance(10)) {
      branch_if(body_, condition(body_), header_, merge_);
    } else {
      branch(body_, header_);
    }
  }

  Body& body_;
  Random& random_ = body_.random;
  Form form_;
  Target header_ = body_.new_target();
  Target continue_ = body_.new_target();
  Target merge_ = body_.new_target();
  Cursor header_end_;

  CounterPlan plan_;
  bool counter_is_variable_ = random_.chance(body_.profile.through_memory);
  Place counter_variable_;
  std::vector<Carried> carried_;  // The counter comes first, unless it is a variable.
};

}  // namespace

bool write_loop(Body& body, unsigned budget) {
  const Form form =
      body.random.pick({Form::TestInHeader, Form::TestInHeader, Form::TestAfterHeader, Form::TestAfterHeader,
                        Form::TestAfterHeader, Form::TestInLatch, Form::TestInLatch, Form::SingleBlock,
                        Form::LeftByReturn, Form::WhileFalse, Form::EndsInBreak});
  // Nothing runs after such a loop, which would cut the whole program short.
  const bool is_top_level = body.is_entry_point && body.construct_depth == 0;
  if (form == Form::LeftByReturn && (!body.exits.may_return || is_top_level)) return false;
  LoopWriter(body, form).write(budget);
  return true;
}

}  // namespace hone::generator
