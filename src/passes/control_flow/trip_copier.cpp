// The header and merge stay, as a loop of one trip that the copies of a `break` can leave. So nesting does not grow
// with the trips, and the editor dissolves what nothing needs.
//
// Constants are folded as each trip is laid down, and a block is copied only when a branch to it is.
#include "passes/control_flow/trip_copier.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/constants/fold_constants.h"
#include "passes/debug/assignments.h"

namespace hone {

TripCopier::TripCopier(Function& function, FlowEditor& editor, uint64_t& debug_budget)
    : function_(function),
      module_(function.module()),
      editor_(editor),
      debug_budget_(debug_budget),
      originals_(function.arena()),
      sources_(function.arena()),
      copies_(module_),
      header_phis_(function.arena()),
      next_values_(function.arena()),
      leaving_scope_(function.arena()) {}

void TripCopier::unroll(const UnrollPlan& plan) {
  plan_ = &plan;
  copies_.clear();
  originals_.clear();
  sources_.clear();
  const uint32_t start = plan.loop.header->index;
  for (Block* block : plan.blocks.empty() ? function_.blocks().subspan(start, plan.loop.end - start) : plan.blocks) {
    originals_.push_back({block, nullptr, sources_.size()});
    sources_.extend(block->predecessors.size());
  }
  if (plan.relays_breaks) leaving_scope_ = values_leaving_scope(function_, plan);
  find_first_values();
  Block* const first = next_trip_ = editor_.add_block();
  copies_debug_ = module_.debug_import && take_from_debug_budget();
  if (!copies_debug_) {
    for (const Original& at : originals_) lose_assignments_at(function_, at.block, first->label);
  }
  for (uint64_t trip = 0; next_trip_; ++trip) copy_trip(trip);
  replace_originals(first);
}

TripCopier::Original* TripCopier::original(const Block* block) {
  if (!block || !plan_->loop.contains(block)) return nullptr;
  if (plan_->blocks.empty()) return &originals_[block->index - plan_->loop.header->index];
  const auto found = std::ranges::lower_bound(plan_->blocks, block->index, {}, &Block::index);
  return *found == block ? &originals_[found - plan_->blocks.begin()] : nullptr;
}

Block* TripCopier::copy_of(const Block* block) {
  const Original* const at = original(block);
  return at ? at->copy : nullptr;
}

bool TripCopier::take_from_debug_budget() {
  uint64_t count = 0;
  for (const Original& at : originals_) {
    for (const Value value : function_.instructions(at.block)) count += is_debug(module_.op(value)) ? 1 : 0;
  }
  const uint64_t copies = count * (plan_->loop.trips.greatest + 1);
  if (copies > debug_budget_) return false;
  debug_budget_ -= copies;
  return true;
}

Value TripCopier::in_copy(Value value) const {
  value = module_.resolve(value);
  const Value copy = copies_[value];
  return copy ? copy : value;
}

void TripCopier::stand_in(Value value, Value copy) {
  copies_.set(value, copy);
  function_.pass_on_non_uniform(value, copy);
}

Value TripCopier::place(Value value, Value copy, Block* block) {
  function_.append(block, copy);
  module_.set_location(copy, module_.location(value));
  copies_.set(value, copy);
  return copy;
}

void TripCopier::find_first_values() {
  const Block* const header = plan_->loop.header;
  header_phis_.clear();
  next_values_.clear();
  for (const Value phi : function_.phis(header)) {
    header_phis_.push_back(phi);
    Value first{};
    bool is_sole = true;
    for (uint32_t i = 0; i < header->predecessors.size(); ++i) {
      if (header->predecessor(i) == plan_->loop.latch) continue;
      is_sole &= !first || first == module_.operand(phi, i);
      first = module_.operand(phi, i);
    }
    // Several ways in still meet here, in another phi: this one will stand for its value in the last trip.
    if (!first || !is_sole) function_.insert(phi, first = module_.clone(phi));
    next_values_.push_back(first);
  }
}

void TripCopier::copy_trip(uint64_t trip) {
  expect(trip <= plan_->loop.trips.greatest, "a loop has more trips than were counted");
  for (Original& each : originals_) each.copy = nullptr;
  scope_ = relay_ = nullptr;
  Block* const start = std::exchange(next_trip_, nullptr);
  originals_[0].copy = plan_->scope_start == plan_->loop.header ? open_scope(start) : start;
  for (uint32_t i = 0; i < header_phis_.size(); ++i) stand_in(header_phis_[i], next_values_[i]);

  for (Original& at : originals_) {
    if (!at.copy) continue;
    if (at.block != plan_->loop.header) copy_phis(at);
    if (plan_->relays_breaks) {
      if (at.block == plan_->scope_start) breaks_before_scope_ = plan_->loop.header->merge->predecessors.size();
      if (at.block == plan_->loop.header->continue_target) relay_breaks(at);
    }
    for (const Value value : InstRange<true>(module_, function_.body(at.block), function_.terminator(at.block))) {
      copy_instruction(value, at.copy);
    }
    copy_branch(at, trip);
  }
  copy_headers();
}

void TripCopier::copy_phis(const Original& at) {
  const std::span<const uint32_t> sources(sources_.data() + at.first_source, at.copy->predecessors.size());
  // The back edge of an inner loop has yet to be copied.
  const auto comes_back = [&](Edge edge) { return is_back_edge(edge.block, at.block); };
  const bool has_all_edges = std::ranges::none_of(at.block->predecessors, comes_back);
  for (const Value phi : function_.phis(at.block)) {
    const auto incoming = [&](uint32_t source) { return in_copy(module_[phi].id(source)); };
    const Value first = incoming(sources[0]);
    const bool is_trivial = has_all_edges && module_.type(first) == module_.type(phi) &&
                            std::ranges::all_of(sources, [&](uint32_t source) { return incoming(source) == first; });
    if (is_trivial) {
      stand_in(phi, first);
      continue;
    }
    const Value copy = module_.clone(phi);
    module_.resize_ids(copy, sources.size());
    std::ranges::transform(sources, module_.ids_to_fill(copy).begin(), incoming);
    place(phi, copy, at.copy);
  }
}

void TripCopier::copy_instruction(Value value, Block* block) {
  const bool is_for_debugger = is_debug(module_.op(value));
  if (is_for_debugger && !copies_debug_) return;
  const Value copy = module_.clone(value);
  for (Value& operand : module_.ids_to_fill(copy)) operand = in_copy(operand);
  if (const Value constant = fold_if_constant(module_, copy)) {
    module_.free(copy);
    copies_.set(value, constant);
  } else {
    place(value, copy, block);
    const auto is_left = [&](Value operand) { return is_left_in_scope(operand); };
    if (is_for_debugger && std::ranges::any_of(module_[copy].ids(), is_left)) lose_value(function_, copy);
  }
}

void TripCopier::copy_branch(const Original& at, uint64_t trip) {
  const Value branch = function_.terminator(at.block);
  const Block* const only = known_target(at.block, trip);
  const Value copy = place(branch, only ? module_.create(Op::Branch, {}) : module_.clone(branch), at.copy);
  for (Value& operand : module_.ids_to_fill(copy)) operand = in_copy(operand);
  for (const Edge edge : at.block->successors) {
    if (!only || edge.block == only) copy_edge(at.copy, edge);
  }
}

const Block* TripCopier::known_target(const Block* block, uint64_t trip) {
  const Value branch = function_.terminator(block);
  if (block->successors.size() != 2 || module_.op(branch) != Op::BranchConditional) return nullptr;
  const LoopTest& test = plan_->loop.test;
  if (block == test.block && trip == test.passes.greatest) return test.leave();

  const Block* target = test.stay;
  if (block != test.block || trip >= test.passes.least) {
    const std::optional<uint64_t> bits = scalar_bits(module_, in_copy(module_[branch].id(0)));
    if (!bits) return nullptr;
    target = *bits != 0 ? block->if_true() : block->if_false();
  }
  // An inner loop may need its back edge for its continues, and a block where arms join needs the header's edge.
  const Block* const dropped = target == block->if_true() ? block->if_false() : block->if_true();
  if (dropped == plan_->loop.header || !original(dropped)) return target;
  if (is_back_edge(block, dropped)) return nullptr;
  return !module_.has(Feature::Structured) || dropped->is_exit() || has_one_way_in(dropped) ? target : nullptr;
}

void TripCopier::copy_edge(Block* from, Edge edge) {
  const auto incoming = [&](Value phi) { return in_copy(module_[phi].id(edge.position)); };
  if (edge.block == plan_->loop.header) {
    editor_.add_edge(from, next_trip_ = editor_.add_block());
    std::ranges::transform(header_phis_, next_values_.begin(), incoming);
    return;
  }
  Original* const inside = original(edge.block);
  if (!inside) {
    const uint32_t position = editor_.add_edge(from, edge.block);
    for (const Value phi : function_.phis(edge.block)) function_.set_operand(phi, position, incoming(phi));
    return;
  }

  Original& to = *inside;
  if (!to.copy && edge.block == plan_->scope_start) {
    Block* const scope = editor_.add_block();
    editor_.add_edge(from, scope);
    to.copy = open_scope(scope);
    sources_[to.first_source] = edge.position;
    return;
  }
  if (!to.copy) to.copy = editor_.add_block();
  const uint32_t position = editor_.add_edge(from, to.copy);
  sources_[to.first_source + position] = edge.position;
  // Only an inner loop's header has its phis already.
  if (!function_.has_phis(to.copy)) return;
  for (const Value phi : function_.phis(edge.block)) function_.set_operand(copies_[phi], position, incoming(phi));
}

/// Returns the first block inside. `copy_headers` gives the scope its end.
Block* TripCopier::open_scope(Block* scope) {
  scope_ = scope;
  function_.append(scope, module_.create(Op::Branch, {}));
  Block* const inside = editor_.add_block();
  editor_.add_edge(scope, inside);
  return inside;
}

void TripCopier::copy_headers() {
  for (const Original& at : std::span<const Original>(originals_).subspan(1)) {
    if (!at.copy || !at.block->is_header()) continue;
    if (at.block->is_loop()) {
      editor_.make_loop(at.copy, copy_of(at.block->merge), copy_of(at.block->continue_target));
    } else {
      editor_.make_selection(at.copy, copy_of(at.block->merge));
    }
    if (at.block->hints) at.copy->hints = module_.clone(at.block->hints);
  }
  if (!scope_) return;
  Block* const end = relay_ ? relay_ : copy_of(plan_->loop.header->continue_target);
  // Where nothing continues, a switch lets the breaks through.
  if (plan_->scope_kind == Header::Loop && end) {
    editor_.make_loop(scope_, end, nullptr);
  } else {
    editor_.make_switch_scope(scope_, end);
  }
}

void TripCopier::replace_originals(Block* first) {
  Block* const header = plan_->loop.header;
  Block* const merge = header->merge;
  for (const Original& at : originals_) {
    if (!at.copy || plan_->has_many_ends) continue;
    for (const Value value : function_.instructions(at.block)) {
      if (module_.type(value) && copies_[value] && !is_debug(module_.op(value)))
        function_.redirect_uses(value, copies_[value]);
    }
  }
  for (const Value value : InstRange<true>(module_, function_.body(header), function_.terminator(header))) {
    function_.erase(value);
  }
  for (const Value phi : header_phis_) function_.erase(phi);

  for (const Original& at : originals_) editor_.disconnect(at.block);
  // The hints were about the trips.
  editor_.clear_header(header);
  editor_.make_loop(header, merge, nullptr);
  editor_.jump(header, first);

  if (!merge || merge->predecessors.size() != 1 || merge->continue_target) return;
  for (const Value phi : function_.phis(merge)) {
    const Value only = module_.operand(phi, 0);
    if (module_.type(only) == module_.type(phi)) function_.replace(phi, only);
  }
}

}  // namespace hone
