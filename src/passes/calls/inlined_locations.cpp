#include "passes/calls/inlined_locations.h"

#include "ir/constants.h"
#include "ir/types.h"

namespace hone {

InlinedLocations::InlinedLocations(Module& module)
    : module_(module),
      has_literal_lines_(module.debug_import &&
                         module.extended_set(module.debug_import) != ExtendedSet::ShaderDebugInfo),
      translations_(module.arena()) {}

void InlinedLocations::start(Value call) {
  call_ = module_.locations[module_.location(call)];
  is_active_ = bool(call_.scope);
  call_site_ = {};
  ++call_number_;
  if (is_active_) extended_.emplace(module_);
}

LocationId InlinedLocations::translate_scope(LocationId original) {
  if (original >= translations_.size()) translations_.resize(module_.locations.size());
  Translation& translation = translations_[original];
  if (translation.call_number != call_number_) {
    Location location = module_.locations[original];
    if (!location.scope) return original;
    location.inlined_at = extend_chain(location.inlined_at);
    translation = {call_number_, module_.add_location(location)};
  }
  return translation.location;
}

Value InlinedLocations::call_site() {
  if (call_site_) return call_site_;
  Vector<Value> ids(module_.arena(), 1, module_.debug_import);
  Vector<Word> literals(module_.arena(), 1, static_cast<Word>(spv::DebugOp::InlinedAt));
  if (has_literal_lines_) {
    literals.push_back(call_.line);
  } else {
    ids.push_back(call_.debug_line[1] ? call_.debug_line[1] : scalar_constant(module_, uint_type(module_), call_.line));
  }
  ids.push_back(call_.scope);
  if (call_.inlined_at) ids.push_back(call_.inlined_at);
  call_site_ = module_.create(Op::DebugInfo, module_.debug_void, ids, literals);
  module_.add_global(call_site_);
  return call_site_;
}

// Code that was inlined before has a chain of calls already. The copy of that chain ends in this call.
Value InlinedLocations::extend_chain(Value inlined_at) {
  ValueMap<Value>& extended = *extended_;
  const auto is_link = [&](Value value) {
    const Inst& inst = module_[value];
    return inst.op == Op::DebugInfo && inst.literal_as<spv::DebugOp>(0) == spv::DebugOp::InlinedAt &&
           inst.ids().size() >= outer_position();
  };
  Vector<Value> chain(module_.arena());
  for (; spare_links_ != 0 && is_link(inlined_at) && !extended[inlined_at]; --spare_links_) {
    chain.push_back(inlined_at);
    extended.set(inlined_at, call_site());
    const std::span<const Value> ids = module_[inlined_at].ids();
    inlined_at = ids.size() > outer_position() ? ids[outer_position()] : Value{};
  }

  Value outer = extended[inlined_at] ? extended[inlined_at] : call_site();
  Vector<Value> ids(module_.arena());
  for (const Value link : reversed(chain)) {
    const Inst& inst = module_[link];
    ids.assign(inst.ids().first(outer_position()));
    ids.push_back(outer);
    outer = module_.create(Op::DebugInfo, inst.type, ids, inst.literals());
    module_.add_global(outer);
    extended.set(link, outer);
  }
  return outer;
}

}  // namespace hone
