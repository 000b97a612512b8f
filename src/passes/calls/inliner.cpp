//   before; r = call f(a); after      =>      before; <f's blocks, with a for its parameter>; after
//
// `merge_returns` first leaves the callee one way out, after all its constructs. Its blocks are then a closed region
// that can stand anywhere, except that a continue construct must not be left by a kill.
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
  if (!function.has_body() || has_bit(declaration.literal(0), spv::FunctionControl::DontInline)) return false;
  // Decorations other than linkage, such as a rounding mode, hold for the function's body alone.
  if (declaration.has(Flag::Decorated) && !is_exported(module, function.declaration())) return false;
  return std::ranges::none_of(function.parameters(), [&](Value p) { return has_meaning_of_its_own(module, p); });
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
      merges_returns_(permitted.has_any({Transformation::InlineEarlyReturns, Transformation::MergeReturn})),
      resets_variables_(permitted.has(Transformation::PromoteLocals) && permitted.has(Transformation::Simplify)),
      budget_(std::min(max_budget, base_budget + budget_per_instruction * module.live_count())),
      stranded_(module.arena()),
      sites_(module.arena()),
      copies_(module),
      locations_(module) {
  for (const Function* function : graph.callees_first()) {
    plans_.resize(std::max(plans_.size(), function->number() + 1));
    const CallGraph::Node& node = graph[*function];
    if (!permitted.has(Transformation::Inline) || node.is_recursive || !may_ever_inline(module, *function)) continue;
    const bool dies = node.call_sites == 1 && !node.is_open && !node.is_entry_point;
    plans_[function->number()] = dies && permitted.has(Transformation::DeadFunctions) ? Plan::Move : Plan::Copy;
  }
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
  if (plans_[callee.number()] == Plan::Keep || !call_fits(module_, site.call, callee)) return false;
  if (!is_straight(callee)) {
    if (!merges_returns_ && returns_early(callee)) return false;
    if (site.in_continue && !only_leaves_by_returning(callee)) return false;
  }
  if (merge_returns(callee)) return fits_limits(site, callee);
  if (!will_move(callee)) plans_[callee.number()] = Plan::Keep;
  return false;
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

void Inliner::expand(FlowEditor& editor, const Site& site, Function& callee) {
  note_fired(module_, Transformation::Inline);
  locations_.start(site.call);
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

bool Inliner::describes_lost_frame(Value debug) const {
  const Op op = module_.op(debug);
  if (op != Op::DebugDeclare) return op == Op::DebugFunctionDefinition;
  const Op declared = module_.op(module_.operand(debug, 2));
  return !is_variable(declared) && declared != Op::FunctionParameter;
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
        if (describes_lost_frame(value)) callee.erase(value);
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
  copies_.clear();
  const std::span<const Value> arguments = module_.operands(site.call).subspan(1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    copies_.set(callee.parameters()[i], arguments[i]);
    caller_->pass_on_non_uniform(callee.parameters()[i], arguments[i]);
  }
  const auto in_copy = [&](Value original) {
    original = module_.resolve(original);
    const Value copy = copies_[original];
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
      copies_.set(original, copy);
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
      if (!takes_argument) module_.set_novelty(copy, module_.novelty(original));
      if (is_debug(inst.op) && describes_lost_frame(copy)) caller_->erase(copy);
    }
  }
  for (const Value phi : phis) {
    for (Value& operand : module_.ids_to_fill(phi)) operand = in_copy(operand);
  }
  return body;
}

}  // namespace hone
