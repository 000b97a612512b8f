//   Texture t = c ? a : b[i];  sample(t)    =>    (uint, int) t = c ? (0, undefined) : (1, i);  sample(<t>)
//
// Variables, composites and phis keep their shape, and only change their types.
#include "passes/legalize/tags.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/debug/debug_values.h"

namespace hone {
namespace {

constexpr uint32_t max_values_followed = 256;

bool moves_members(Op op) {
  return op == Op::Phi || op == Op::Select || op == Op::CompositeConstruct || op == Op::CompositeExtract ||
         op == Op::CompositeInsert || op == Op::CopyLogical;
}

/// Leaves only loads and stores to move references in and out of variables.
void spell_out_accesses(Function& function, ReferenceTypes& types) {
  Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (inst.op == Op::Variable && !inst.ids().empty() && types.is_holder(inst.type)) {
        Builder::before(function, function.body(block)).store(value, inst.id(0));
        function.rewrite(value, Op::Variable, {}, inst.literals());
      } else if (inst.op == Op::CopyMemory && types.is_holder(module.type(module.operand(value, 0))) &&
                 pointee(module, module.type(module.operand(value, 1)))) {
        function.rewrite(value, Op::Store, {inst.id(0), Builder::before(function, value).load(inst.id(1))});
      }
    }
  }
}

}  // namespace

Tags::Tags(Function& function, ReferenceTypes& types, Scope scope)
    : function_(function),
      module_(function.module()),
      types_(types),
      scope_(scope),
      recipes_(module_),
      held_(module_.arena()),
      groups_(module_),
      parents_(module_.arena(), 1),
      entries_(module_.arena()),
      uses_(module_.arena()),
      debug_(module_.arena()),
      tags_(module_),
      encoded_(module_),
      candidates_(module_.arena()) {}

bool Tags::encode() {
  spell_out_accesses(function_, types_);
  load_descriptors_singly(function_, types_);
  if (!find_held()) return false;
  for (const Block* block : function_.blocks()) {
    for (const Value value : function_.instructions(block)) {
      if (!find_flows(value)) return false;
    }
  }
  if (held_.empty() && uses_.empty()) return false;
  find_candidates();
  encode_types();

  const uint64_t epoch = function_.epoch();
  for (const Flow flow : entries_) {
    const Value entering = module_.operand(flow.user, flow.position);
    const Type type = encoded(module_.type(entering));
    if (type == module_.type(entering)) continue;
    const Block* const block = module_.block(flow.user);
    const bool is_phi = module_.op(flow.user) == Op::Phi;
    Builder builder =
        Builder::before(function_, is_phi ? function_.terminator(block->predecessor(flow.position)) : flow.user);
    const Value tagged =
        is_missing(entering) ? undef(module_, type) : recipes_.make_tagged(tags_[entering] - 1, builder);
    function_.set_operand(flow.user, flow.position, tagged);
  }
  for (const Flow flow : uses_) {
    const Value held = module_.operand(flow.user, flow.position);
    const Type reference = module_.type(held);
    const Type type = encoded(reference);
    if (type == reference) continue;
    Builder builder = Builder::before(function_, flow.user);
    const Value tagged = is_held(held) ? held : undef(module_, type);
    const Type number = uint_type(module_);
    const Value tag = type == number ? tagged : builder.emit(Op::CompositeExtract, number, {tagged}, {0});
    const Value group = scalar_constant(module_, number, group_of(held));
    const Value placeholder = builder.emit(Op::ImageTexelPointer, reference, {tag, tagged, group});
    function_.pass_on_non_uniform(held, placeholder);
    function_.set_operand(flow.user, flow.position, placeholder);
  }
  for (const Value debug : debug_) lose_value(function_, debug);
  for (const Value value : held_) retype(value);
  return function_.epoch() != epoch;
}

// Returns false if the address of a variable with references is held in turn.
bool Tags::find_held() {
  std::optional<BufferChoices> wanted;
  if (scope_ == Scope::ChoicesBetweenBuffers && wanted.emplace(function_, types_).is_compared()) return false;
  for (const Block* block : function_.blocks()) {
    for (const Value value : function_.instructions(block)) {
      const Inst& inst = module_[value];
      if (!types_.has_reference(inst.type) || (wanted && !wanted->involves(value))) continue;
      const bool is_holder = types_.is_holder(inst.type);
      const bool is_from_held = !inst.ids().empty() && is_held(module_.operand(value, 0));
      const bool is_from_holder = is_from_held && types_.is_holder(module_.type(module_.operand(value, 0)));
      const bool is_data = moves_members(inst.op) || (inst.op == Op::Load && is_from_holder);
      if (is_holder && is_data) return false;
      const bool is_address = inst.op == Op::Variable || (is_access_chain(inst.op) && is_from_holder);
      if (!is_data && !(is_holder && is_address)) continue;
      held_.push_back(value);
      groups_.set(value, held_.size());
      parents_.push_back(held_.size());
    }
  }
  return true;
}

// To use a null reference is as undefined as to use an undefined one.
bool Tags::is_missing(Value value) {
  const Inst& inst = module_[value];
  return (inst.op == Op::Undef || inst.op == Op::ConstantNull) && types_.has_reference(inst.type);
}

/// Whether an operand goes on being held.
bool Tags::passes_on(Value user, uint32_t position) {
  const Op op = module_.op(user);
  if (moves_members(op)) return true;
  if (op != Op::Load && op != Op::Store && !is_access_chain(op)) return false;
  const Value pointer = module_.operand(user, 0);
  return is_held(pointer) && types_.is_holder(module_.type(pointer)) && position <= (op == Op::Store ? 1U : 0U);
}

// Returns false if a whole aggregate or variable comes from, or goes to, something that cannot change its type.
bool Tags::find_flows(Value user) {
  const std::span<const Value> operands = module_.operands(user);
  const auto takes_held = [&] { return std::ranges::any_of(operands, [&](Value each) { return is_held(each); }); };
  if (is_debug(module_.op(user))) {
    if (takes_held()) debug_.push_back(user);
    return true;
  }
  if (scope_ == Scope::ChoicesBetweenBuffers && !is_held(user) && !takes_held()) return true;
  const Value holder = module_.op(user) == Op::Store ? operands[0] : user;
  for (uint32_t i = 0; i < operands.size(); ++i) {
    const Value operand = operands[i];
    const Type type = module_.type(operand);
    if (!types_.has_reference(type) || module_.function(operand)) continue;
    const bool is_plain = types_.is_reference(type) && !types_.is_holder(type);
    if (!passes_on(user, i)) {
      if (!is_held(operand) && !is_missing(operand)) continue;
      if (!is_plain) return false;
      uses_.push_back({user, i});
    } else if (!is_held(operand)) {
      if (!is_plain && !is_missing(operand)) return false;
      entries_.push_back({user, i});
    } else if (is_held(holder)) {
      const uint32_t group = group_of(holder);
      parents_[group_of(operand)] = group;
    }
  }
  return true;
}

uint32_t Tags::group_of(Value value) {
  uint32_t at = groups_[value];
  while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
  return at;
}

void Tags::find_candidates() {
  for (const Flow flow : entries_) {
    const Value entering = module_.operand(flow.user, flow.position);
    if (is_missing(entering)) continue;
    const std::optional<uint32_t> tag = recipes_.add(entering);
    if (!tag) {
      encoded_.set(module_.type(entering), module_.type(entering));
      continue;
    }
    tags_.set(entering, *tag + 1);
    const Value holder = module_.op(flow.user) == Op::Store ? module_.operand(flow.user, 0) : flow.user;
    candidates_.push_back({group_of(holder), *tag});
  }
  std::ranges::sort(candidates_, std::less<>());
  candidates_.truncate(std::unique(candidates_.begin(), candidates_.end()) - candidates_.begin());
}

void Tags::encode_types() {
  Vector<Value> parts(module_.arena());
  for (uint32_t i = 0, count = module_.globals.size(); i < count; ++i) {
    const Type type = module_.globals[i];
    if (encoded_[type] || !types_.has_reference(type) || types_.is_holder(type)) continue;
    if (types_.is_reference(type)) {
      encoded_.set(type, recipes_.tagged_type(type));
      continue;
    }
    const Inst& inst = module_[type];
    parts.assign(inst.ids());
    for (Value& part : parts) part = encoded_[part] ? encoded_[part] : part;
    const Type twin = same_operands<Value>(parts, inst.ids()) ? type : module_.intern(inst.op, {}, parts);
    encoded_.set(type, twin);
  }
}

Type Tags::encoded(Type type) {
  const bool is_holder = types_.is_holder(type);
  const Type inner = is_holder ? pointee(module_, type) : type;
  if (!encoded_[inner] || encoded_[inner] == inner) return type;
  return is_holder ? local_pointer_to(module_, encoded_[inner]) : encoded_[inner];
}

void Tags::retype(Value value) {
  const Inst& inst = module_[value];
  const Type before = inst.type;
  if (encoded(before) == before) return;
  function_.set_type(value, encoded(before));
  module_.set_edited(value, true);
  if (types_.is_reference(before)) function_.set_flags(value, inst.flags - Flags{Flag::RelaxedPrecision});
  const std::span<const Value> operands = module_.operands(inst);
  if (inst.op == Op::CopyLogical && module_.type(operands[0]) == inst.type) {
    function_.replace(value, operands[0]);
  } else if (inst.op == Op::Select && types_.is_reference(before) && module_.type(operands[1]) == inst.type &&
             module_.type(operands[2]) == inst.type) {
    Builder builder = Builder::before(function_, value);
    function_.replace(value, select_by_members(module_, builder, operands[0], operands[1], operands[2]));
  }
}

Value Tags::selector(Value value) const {
  const Inst& inst = module_[value];
  if (inst.op != Op::ImageTexelPointer || !integer_value(module_, module_.operand(value, 2))) return {};
  const Value tag = module_.operand(value, 0);
  return module_.op(module_.type(tag)) == Op::TypeInt ? tag : Value{};
}

/// Adds the constants that reach a tag through phis and selects. Returns false if anything else may.
bool Tags::follow_tag(Value tag, Vector<uint32_t>& cases) const {
  Vector<Value> found(module_.arena(), 1, tag);
  for (uint32_t i = 0; i < found.size(); ++i) {
    const Inst& inst = module_[found[i]];
    std::span<const Value> next = module_.operands(inst);
    if (const std::optional<uint64_t> bits = integer_value(module_, found[i])) {
      cases.push_back(static_cast<uint32_t>(*bits));
    } else if (inst.op == Op::Select) {
      next = next.subspan(1);
    } else if (inst.op != Op::Phi && inst.op != Op::Undef) {
      return false;
    }
    for (const Value operand : next) {
      if (std::ranges::find(found, operand) == found.end()) found.push_back(operand);
      if (found.size() > max_values_followed) return false;
    }
  }
  return true;
}

void Tags::list_cases(Value choice, Vector<uint32_t>& cases) {
  const auto group = static_cast<uint32_t>(integer_value(module_, module_.operand(choice, 2)).value_or(0));
  const auto is_candidate = [&](uint32_t tag) {
    return std::binary_search(candidates_.begin(), candidates_.end(), Candidate{group, tag}) &&
           recipes_.type(tag) == module_.type(choice);
  };
  if (!follow_tag(selector(choice), cases)) {
    cases.clear();
    const Candidate* each = std::lower_bound(candidates_.begin(), candidates_.end(), Candidate{group, 0});
    for (; each != candidates_.end() && each->group == group; ++each) cases.push_back(each->tag);
  }
  cases.erase_if([&](uint32_t tag) { return !is_candidate(tag); });
  std::ranges::sort(cases);
  cases.truncate(std::unique(cases.begin(), cases.end()) - cases.begin());
}

Value Tags::make(Value choice, uint32_t which, Value guard, Builder& builder) {
  const Value reference = recipes_.derive(which, module_.operand(choice, 1), guard, builder);
  if (module_.op(reference) != Op::FunctionParameter) function_.pass_on_non_uniform(choice, reference);
  return reference;
}

}  // namespace hone
