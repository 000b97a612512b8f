//   before; r = call f(a); after      =>      before; <f's blocks, with a for its parameter>; after
//
// `merge_returns` first leaves the callee one way out, after all its constructs. Its blocks are then a closed region
// that can stand anywhere, except that a continue construct must not be left by a kill. There the callee's kills
// become calls of a function that does nothing else.
#include "passes/calls/inliner.h"

#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "passes/calls/call_sites.h"
#include "passes/passes.h"

namespace hone {
namespace {

// A tree of calls can double at each level, so copying stops at a size that no real shader comes near.
constexpr uint64_t base_budget = 500'000;
constexpr uint64_t budget_per_instruction = 16;
constexpr uint64_t max_budget = 2'000'000;
// Debug instructions double too, even where the code folds away.
constexpr uint64_t base_debug_budget = 50'000;

bool has_meaning_of_its_own(const Module& module, Value parameter) {
  bool is_copy = false;
  module.for_each_annotation(parameter, [&](Value annotation) {
    const Inst& inst = module[annotation];
    is_copy |= inst.op == Op::Decorate && inst.literal_as<spv::Decoration>(0) == spv::Decoration::FuncParamAttr &&
               inst.literal_as<spv::FunctionParameterAttribute>(1) == spv::FunctionParameterAttribute::ByVal;
  });
  return is_copy || has_decoration(module, parameter, spv::Decoration::Volatile);
}

bool may_ever_inline(const Module& module, const Function& function) {
  const Inst& declaration = module[function.declaration()];
  if (!function.has_body()) return false;
  // Decorations other than linkage, such as a rounding mode, hold for the function's body alone.
  if (declaration.has(Flag::Decorated) && !is_exported(module, function.declaration())) return false;
  return std::ranges::none_of(function.parameters(), [&](Value p) { return has_meaning_of_its_own(module, p); });
}

/// The types that are an image or a sampler, hold one or point to one.
class HandleTypes {
 public:
  explicit HandleTypes(Module& module) : module_(module), types_(module) {
    const auto is_found = [&](Value part) { return types_.contains(part); };
    for (const Value global : module.globals) {
      const Inst& inst = module[global];
      if (inst.has(Flag::Handle) || (inst.has(Flag::Opaque) && std::ranges::any_of(inst.ids(), is_found)))
        types_.insert(global);
    }
  }

  bool are_passed_to(const Function& function) const {
    const auto has_one = [&](Value value) { return types_.contains(module_.type(value)); };
    return has_one(function.declaration()) || std::ranges::any_of(function.parameters(), has_one);
  }

 private:
  Module& module_;
  ValueSet types_;
};

Transformation widest_inlining(Transformations permitted) {
  using enum Transformation;
  return permitted.has(Inline) ? Inline : permitted.has(InlineSmaller) ? InlineSmaller : InlineOpaque;
}

bool is_kill(Op op) {
  return op == Op::Kill || op == Op::TerminateInvocation || op == Op::IgnoreIntersectionKHR ||
         op == Op::TerminateRayKHR;
}

bool only_leaves_by_returning(const Function& function) {
  bool returns = false;
  for (const Block* block : function.blocks()) {
    if (!block->successors.empty()) continue;
    if (!is_return(function.module().op(function.terminator(block)))) return false;
    returns = true;
  }
  return returns;
}

bool is_straight(const Function& function) {
  return function.blocks().size() == 1 && is_return(function.module().op(function.terminator(function.entry())));
}

bool returns_early(Function& function) {
  size_t returns = 0;
  for (const Block* block : function.blocks()) {
    if (!is_return(function.module().op(function.terminator(block)))) continue;
    if (++returns > 1 || (block != function.entry() && constructs(function)[block].depth != 0)) return true;
  }
  return false;
}

}  // namespace

Inliner::Inliner(Module& module, const CallGraph& graph, Transformations permitted)
    : module_(module),
      plans_(module.arena()),
      is_insisted_(module.arena()),
      kill_wrappers_(module.arena()),
      moves_(permitted.has(Transformation::DeadFunctions)),
      merges_returns_(permitted.has_any({Transformation::InlineEarlyReturns, Transformation::MergeReturn})),
      wraps_kills_(merges_returns_ && permitted.has(Transformation::WrapKills)),
      resets_variables_(permitted.has(Transformation::PromoteLocals) && permitted.has(Transformation::Simplify)),
      cause_(widest_inlining(permitted)),
      budget_(std::min(max_budget, base_budget + budget_per_instruction * code_size(module))),
      debug_budget_(base_debug_budget + budget_per_instruction * module.live_count()),
      stranded_(module.arena()),
      sites_(module.arena()),
      locations_(module) {
  std::optional<HandleTypes> handles;
  if (cause_ != Transformation::Inline && permitted.has(Transformation::InlineOpaque)) handles.emplace(module);
  if (cause_ == Transformation::InlineSmaller && !graph.callees_first().empty())
    chooser_.emplace(module, graph, permitted);
  for (const Function* function : graph.callees_first()) {
    plans_.resize(std::max(plans_.size(), function->number() + 1));
    if (has_bit(module[function->declaration()].literal(0), spv::FunctionControl::DontInline)) continue;
    const bool is_wanted = cause_ == Transformation::Inline || (handles && handles->are_passed_to(*function));
    if (!is_wanted && !chooser_) continue;
    const Plan plan = plan_for(*function, graph[*function]);
    plans_[function->number()] = plan == Plan::Copy && !is_wanted ? Plan::Weigh : plan;
  }
}

Inliner::Plan Inliner::plan_for(const Function& function, const CallGraph::Node& node) const {
  if (node.is_recursive || !may_ever_inline(module_, function)) return Plan::Keep;
  const bool dies = node.call_sites == 1 && !node.is_open && !node.is_entry_point;
  return dies && moves_ ? Plan::Move : Plan::Copy;
}

void Inliner::insist_on(const Function& function, const CallGraph::Node& node) {
  if (!node.is_reachable) return;
  is_insisted_.resize(plans_.size());
  is_insisted_[function.number()] = true;
  plans_[function.number()] = plan_for(function, node);
  cause_ = Transformation::Inline;
}

void Inliner::inline_calls(Function& caller) {
  caller_ = &caller;
  calls_remain_ = false;
  find_sites(caller, {});
  FlowEditor editor(caller);
  // Last call first: splitting a block then moves only what lies between one call and the next.
  while (!sites_.empty()) {
    const Site site = sites_.pop_back();
    Function& target = callee(module_, site.call);
    if (can_inline(site, target)) {
      expand(editor, site, target);
      continue;
    }
    calls_remain_ = true;
    if (will_move(target)) {
      plans_[target.number()] = Plan::Copy;
      stranded_.push_back(&target);
    }
  }
  editor.finish();
  if (!calls_remain_) caller.note_no_calls();
}

void Inliner::find_sites(Function& function, const Site& around) {
  for_each_call(function, [&](Value call) {
    Site site = around;
    site.call = call;
    if (Block* const block = module_.block(call); block != function.entry()) {
      const Nesting nesting = block->is_loop() ? constructs(function).at_end(block) : constructs(function)[block];
      site.depth += nesting.depth;
      site.in_loop |= nesting.loop != nullptr;
      site.in_continue |= nesting.in_any_continue;
    }
    sites_.push_back(site);
  });
}

bool Inliner::can_inline(const Site& site, Function& callee) {
  if (plans_[callee.number()] == Plan::Keep || !fits_call(site.call, callee)) return false;
  if (plans_[callee.number()] == Plan::Weigh && !chooser_->has_chosen(site.call)) return false;
  if (!is_straight(callee)) {
    if (!merges_returns_ && returns_early(callee)) return false;
    if (site.in_continue && !only_leaves_by_returning(callee) && !(wraps_kills_ && wrap_kills(callee))) return false;
  }
  if (give_one_return(callee)) return fits_limits(site, callee);
  if (!will_move(callee)) plans_[callee.number()] = Plan::Keep;
  return false;
}

bool Inliner::fits_call(Value call, const Function& callee) const {
  if (callee.number() >= is_insisted_.size() || !is_insisted_[callee.number()]) return call_fits(module_, call, callee);
  const auto will_do = [&](Value argument, Value parameter) {
    const Type given = module_.type(argument);
    const Type declared = module_.type(parameter);
    return given == declared || (pointee(module_, given) && pointee(module_, declared));
  };
  return module_.type(call) == module_.type(callee.declaration()) &&
         std::ranges::equal(module_.operands(call).subspan(1), callee.parameters(), will_do);
}

bool Inliner::give_one_return(Function& callee) {
  const Type result = module_.type(callee.declaration());
  const Flags traits = module_[result].flags;
  // Whoever insists can deal with a phi of any type.
  if (!is_insisted_.empty() && module_.op(result) != Op::TypeVoid)
    module_.set_flags(result, traits - Flags{Flag::Opaque});
  const uint64_t epoch = callee.epoch();
  const bool has_one = merge_returns(callee);
  if (callee.epoch() != epoch) note_fired(module_, Transformation::InlineEarlyReturns);
  module_.set_flags(result, traits);
  return has_one;
}

// Nothing runs after a kill, nor gets to an OpUnreachable, so a return may as well follow the one and replace the
// other.
bool Inliner::wrap_kills(Function& callee) {
  const Type result = module_.type(callee.declaration());
  const bool has_result = module_.op(result) != Op::TypeVoid;
  if (has_result && !can_phi(module_, result)) return false;
  const auto end_of = [&](const Block* block) { return module_.op(callee.terminator(block)); };
  const auto can_return = [&](const Block* block) {
    const Op op = end_of(block);
    return !block->successors.empty() || is_return(op) || is_kill(op) || op == Op::Unreachable;
  };
  const auto is_work = [&](Value value) { return !is_debug(module_.op(value)) && !is_terminator(module_.op(value)); };
  bool does_work = callee.blocks().size() > 1;
  for (const Value value : callee.instructions(callee.entry())) does_work |= is_work(value);
  const auto ends = [](const Block* block) { return block->successors.empty(); };
  if (!does_work || !std::ranges::all_of(callee.blocks(), can_return) || std::ranges::none_of(callee.blocks(), ends))
    return false;

  for (const Block* block : callee.blocks()) {
    const Op op = end_of(block);
    if (!ends(block) || is_return(op)) continue;
    const Value last = callee.terminator(block);
    if (is_kill(op)) {
      const Value wrapper = wrapper_of(op);
      Builder::before(callee, last).emit(Op::FunctionCall, module_.type(wrapper), {wrapper});
    }
    const Value nothing = has_result ? undef(module_, result) : Value{};
    callee.rewrite(last, has_result ? Op::ReturnValue : Op::Return, Ids(&nothing, has_result ? 1 : 0));
    note_fired(module_, Transformation::WrapKills);
  }
  return true;
}

void Inliner::wrap_kills_in_continues(const CallGraph& graph) {
  ValueSet is_in_continue(module_);
  for (Function* function : reversed(graph.callees_first())) {
    const bool is_inside = is_in_continue.contains(function->declaration());
    find_sites(*function, {.call = {}, .depth = 0, .in_loop = is_inside, .in_continue = is_inside});
    while (!sites_.empty()) {
      const Site site = sites_.pop_back();
      if (site.in_continue) is_in_continue.insert(module_.operand(site.call, 0));
    }
    const auto kills = [&](const Block* block) { return is_kill(module_.op(function->terminator(block))); };
    if (is_inside && std::ranges::any_of(function->blocks(), kills)) wrap_kills(*function);
  }
}

Value Inliner::wrapper_of(Op kill) {
  for (const Function* wrapper : kill_wrappers_) {
    if (module_.op(wrapper->terminator(wrapper->entry())) == kill) return wrapper->declaration();
  }
  const Type nothing = module_.intern(Op::TypeVoid, {});
  const auto is_signature = [&](Value global) {
    return module_.op(global) == Op::TypeFunction && same_operands<Value>(module_[global].ids(), {&nothing, 1});
  };
  const Value* const known = std::ranges::find_if(module_.globals, is_signature);
  const Type signature = known != module_.globals.end() ? *known : module_.intern(Op::TypeFunction, {}, {nothing});
  Function& wrapper = module_.add_function(module_.create(Op::Function, nothing, {signature}, {0}));
  wrapper.append(FlowEditor(wrapper).add_block(), module_.create(kill, {}));
  module_.note_change();
  plans_.resize(wrapper.number() + 1);
  kill_wrappers_.push_back(&wrapper);
  return wrapper.declaration();
}

bool Inliner::fits_limits(const Site& site, Function& callee) {
  const uint64_t cost = will_move(callee) ? 0 : callee.size() + callee.blocks().size();
  const bool is_too_deep = !is_straight(callee) && site.depth + constructs(callee).max_depth() >= max_nesting_depth;
  if (cost > budget_ || is_too_deep) {
    reached_limit_ = true;
    return false;
  }
  budget_ -= cost;
  return true;
}

// Debug information decides nothing, so a callee that has too much is inlined all the same. Its variables get no
// values.
void Inliner::fit_debug_budget(Function& callee) {
  Vector<Value> debug(module_.arena());
  for (const Block* block : callee.blocks()) {
    for (const Value value : callee.instructions(block)) {
      const Op op = module_.op(value);
      if (op == Op::DebugValue || op == Op::DebugDeclare) debug.push_back(value);
    }
  }
  if (debug.size() <= debug_budget_) {
    debug_budget_ -= debug.size();
  } else {
    for (const Value value : debug) callee.erase(value);
  }
}

void Inliner::expand(FlowEditor& editor, const Site& site, Function& callee) {
  note_fired(module_, cause_);
  locations_.start(site.call);
  if (module_.debug_import && !will_move(callee)) fit_debug_budget(callee);
  const Body body = will_move(callee) ? move_body(editor, site, callee) : copy_body(editor, site, callee);
  if (body.entry) {
    Block* const before = module_.block(site.call);
    Block* const after = editor.split_before(site.call);
    editor.jump(before, body.entry);
    if (body.exit) editor.jump(body.exit, after);
  }
  // Without a result the callee returns nothing, or never returns and what follows is unreachable.
  const Type type = module_.type(site.call);
  if (body.result) {
    caller_->replace(site.call, body.result);
  } else if (module_.op(type) != Op::TypeVoid) {
    caller_->replace(site.call, undef(module_, type));
  } else {
    caller_->erase(site.call);
  }
}

// The variable must start afresh at each call. Storing "undefined" says so to promotion, which would otherwise carry
// its last value around the caller's loop.
void Inliner::hoist_variable(Value variable, const Site& site) {
  caller_->insert(caller_->first(caller_->entry()), variable);
  const Inst& inst = module_[variable];
  const Type type = pointee(module_, inst.type);
  const bool resets = resets_variables_ && site.in_loop && can_phi(module_, type) && !inst.has(Flag::Volatile);
  const size_t initializer =
      inst.op == Op::Variable ? 0 : std::min<size_t>(1, inst.ids().size());  // after the data type
  if (const Value initial = inst.ids().size() > initializer ? inst.id(initializer)
                            : resets                        ? undef(module_, type)
                                                            : Value{}) {
    const Value store = Builder::before(*caller_, site.call).store(variable, initial);
    caller_->set_flags(store, inst.flags & Flags{Flag::Volatile});
    caller_->rewrite(variable, inst.op, inst.ids().first(initializer), inst.literals());
  }
}

Inliner::Body Inliner::move_body(FlowEditor& editor, const Site& site, Function& callee) {
  find_sites(callee, site);
  drop_analyses(callee);
  const std::span<const Value> arguments = module_.operands(site.call).subspan(1);
  for (size_t i = 0; i < arguments.size(); ++i) caller_->redirect_uses(callee.parameters()[i], arguments[i]);
  for (const Value variable : callee.variables()) {
    callee.take(variable);
    hoist_variable(variable, site);
  }

  Body body;
  for (Block* block : callee.blocks()) {
    if (module_.debug_import) {
      for (const Value value : callee.instructions(block)) {
        module_.set_location(value, locations_.translate(module_.location(value)));
        if (module_.op(value) == Op::DebugFunctionDefinition) callee.erase(value);
      }
    }
    const Inst& last = module_[callee.terminator(block)];
    if (is_return(last.op)) body = {nullptr, block, last.op == Op::ReturnValue ? last.id(0) : Value{}};
  }

  if (is_straight(callee)) {
    for (const Value value : InstRange<true>(module_, callee.first(body.exit), callee.terminator(body.exit))) {
      callee.take(value);
      caller_->insert(site.call, value);
    }
  } else {
    body.entry = editor.take_blocks(callee);
  }
  caller_->inherit_leftovers(callee);
  module_.erase_function(callee);
  return body;
}

Inliner::Body Inliner::copy_body(FlowEditor& editor, const Site& site, const Function& callee) {
  calls_remain_ |= callee.may_call();
  ValueMap<Value> copies(module_);
  const std::span<const Value> arguments = module_.operands(site.call).subspan(1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    copies.set(callee.parameters()[i], arguments[i]);
    caller_->pass_on_non_uniform(callee.parameters()[i], arguments[i]);
  }
  const auto in_copy = [&](Value original) {
    original = module_.resolve(original);
    const Value copy = copies[original];
    return copy ? copy : original;
  };

  const Vector<Block*> blocks = is_straight(callee) ? Vector<Block*>(module_.arena()) : editor.copy_shape(callee);
  Body body{.entry = blocks.empty() ? nullptr : blocks.front()};
  Vector<Value> phis(module_.arena());
  for (const Block* block : callee.blocks()) {
    const Value position = body.entry ? blocks[block->index]->label : site.call;
    for (const Value original : callee.instructions(block)) {
      const Inst& inst = module_[original];
      if (is_return(inst.op)) {
        if (inst.op == Op::ReturnValue) body.result = in_copy(inst.id(0));
        if (!body.entry) break;
        body.exit = blocks[block->index];
      }
      const Value copy = module_.clone(original);
      copies.set(original, copy);
      module_.set_location(copy, locations_.translate(module_.location(original)));
      if (is_variable(inst.op)) {
        hoist_variable(copy, site);
        continue;
      }
      caller_->insert(position, copy);
      if (inst.op == Op::Phi) {
        phis.push_back(copy);
        continue;
      }
      bool takes_argument = false;
      for (Value& operand : module_.ids_to_fill(copy)) {
        takes_argument |= module_.op(module_.resolve(operand)) == Op::FunctionParameter;
        operand = in_copy(operand);
      }
      // The callee has been simplified, and only its arguments are news.
      if (!takes_argument) module_.set_edited(copy, module_.is_edited(original));
      if (inst.op == Op::DebugFunctionDefinition) caller_->erase(copy);
    }
  }
  for (const Value phi : phis) {
    for (Value& operand : module_.ids_to_fill(phi)) operand = in_copy(operand);
  }
  return body;
}

void inline_insistently(Module& module, std::span<Function* const> functions) {
  using enum Transformation;
  if (functions.empty()) return;
  const CallGraph graph(module);
  Inliner inliner(module, graph, {InlineEarlyReturns, WrapKills, DeadFunctions});
  for (const Function* function : functions) inliner.insist_on(*function, graph[*function]);
  remove_dead_functions(module, graph);
  for (Function* function : graph.callees_first()) {
    if (inliner.will_move(*function) || !function->has_body()) continue;
    do {
      if (function->may_call()) inliner.inline_calls(*function);
    } while ((function = inliner.take_stranded()));
  }
  remove_dead_functions(module, CallGraph(module));
}

}  // namespace hone
