// Gives each member of a block, or each element of an array or matrix, a variable of its own.
//
//   layout(location = 2) in Data { vec4 a; flat int b; } data[3];
//     =>      layout(location = 2) in vec4 a[3];  layout(location = 3) flat in int b[3];
//
// Each piece keeps its location or built-in, and all that is said about it. The array of vertices takes no locations,
// and stays around each piece. Any other array of blocks interleaves its members, and so is split as well.
#include "passes/interface/splitter.h"

#include "hone/hone.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/names.h"
#include "passes/interface/conversions.h"
#include "passes/interface/reporting.h"

namespace hone {
namespace {

bool is_interface_block(const Module& module, Type type) {
  return module.op(type) == Op::TypeStruct &&
         (has_decoration(module, type, spv::Decoration::Block) || places_its_members(module, type));
}

bool is_row_of_elements(const Module& module, Type type) {
  return module.op(type) == Op::TypeArray || module.op(type) == Op::TypeMatrix;
}

bool is_for_members_only(spv::Decoration decoration) {
  using enum spv::Decoration;
  return decoration == RowMajor || decoration == ColMajor || decoration == MatrixStride;
}

bool is_captured_member(const Module& module, Type block, uint32_t member) {
  bool found = false;
  module.for_each_annotation(block, [&](Value annotation) {
    const Inst& inst = module[annotation];
    found |= inst.op == Op::MemberDecorate && inst.literal(0) == member &&
             inst.literal_as<spv::Decoration>(1) == spv::Decoration::Offset;
  });
  return found;
}

void take_member_decorations(Module& module, Type block, uint32_t member, Value variable) {
  module.for_each_annotation(block, [&](Value annotation) {
    const Inst& inst = module[annotation];
    if ((inst.op != Op::MemberDecorate && inst.op != Op::MemberDecorateString) || inst.literal(0) != member) return;
    const auto decoration = inst.literal_as<spv::Decoration>(1);
    if (decoration == spv::Decoration::RelaxedPrecision) return module.add_flags(variable, {Flag::RelaxedPrecision});
    if (is_for_members_only(decoration)) return;
    const Op op = inst.op == Op::MemberDecorate ? Op::Decorate : Op::DecorateString;
    module.annotate(variable, module.create(op, {}, inst.ids(), inst.literals().subspan(1)));
  });
}

/// What `to` says already takes precedence.
void inherit_decorations(Module& module, Value from, Value to) {
  module.add_flags(to, module[from].flags & Flags{Flag::RelaxedPrecision, Flag::Volatile});
  if (module[to].has(Flag::Volatile)) module.set_flags(to, module[to].flags - Flags{Flag::ReadOnly});
  module.for_each_annotation(from, [&](Value annotation) {
    const Inst& inst = module[annotation];
    const bool is_decoration = inst.op == Op::Decorate || inst.op == Op::DecorateId || inst.op == Op::DecorateString;
    if (is_decoration && !has_decoration(module, to, inst.literal_as<spv::Decoration>(0))) {
      module.annotate(to, module.clone(annotation));
    }
  });
}

}  // namespace

bool holds_blocks(const Module& module, const StageVariable& variable) {
  return is_interface_block(module, without_arrays(module, variable.type));
}

StageSplitter::StageSplitter(Module& module, const StageInterface& surveyed, const Request& request, SplitInto depth,
                             const char* conversion)
    : module_(module),
      surveyed_(surveyed),
      request_(request),
      depth_(depth),
      conversion_(conversion),
      layout_(module),
      relocator_(module, surveyed, "split"),
      parts_(module.arena()) {}

void StageSplitter::split(const StageVariable& variable) {
  if (variable.is_opaque) relocator_.refuse(variable, "not all of its uses can be followed");
  const Type innermost = without_arrays(module_, variable.type);
  if (variable.per_vertex != innermost && places_its_members(module_, innermost)) {
    relocator_.refuse(variable, "the blocks of its array would share their locations");
  }
  if (has_anywhere(module_, variable.value, spv::Decoration::PerViewNV) && !places_its_members(module_, innermost)) {
    relocator_.refuse(variable, "the locations of what it has for each view are not known");
  }
  whole_ = &variable;
  parts_.clear();
  parts_.push_back({.type = variable.per_vertex, .place = layout_.of_variable(variable)});
  for (uint32_t part = 0; part < parts_.size(); ++part) {
    if (is_divided(part)) add_children(part);
  }
  mark_accessed_parts();

  Vector<Value> pieces(module_.arena());
  for (uint32_t part = 0; part < parts_.size(); ++part) {
    if (parts_[part].first_child != 0 || !needs_variable(part)) continue;
    add_piece(part);
    report(part);
    pieces.push_back(parts_[part].variable);
  }
  relocator_.relocate(variable, *this);
  relocator_.retire(variable, pieces);
}

bool StageSplitter::is_divided(uint32_t part) const {
  if (depth_ == SplitInto::Elements) return is_row_of_elements(module_, parts_[part].type);
  return part == 0 || module_.op(parts_[parts_[part].parent].type) != Op::TypeStruct;
}

void StageSplitter::add_children(uint32_t part) {
  const Part parent = parts_[part];
  const uint32_t count = member_count(module_, parent.type);
  if (count == 0) relocator_.refuse(*whole_, "the number of its parts is not known");
  if (parts_.size() + count > 2 * max_locations || positions_of(part).size() >= max_indices) {
    relocator_.refuse(*whole_, "it has too many parts");
  }
  const bool is_struct = module_.op(parent.type) == Op::TypeStruct;
  const bool counts_blocks = !is_struct && holds_blocks(module_, *whole_);
  const Vector<Placement> members =
      is_struct ? layout_.of_members(parent.place, parent.type) : Vector<Placement>(module_.arena());
  parts_[part].first_child = parts_.size();
  uint32_t offset = parent.captured_at;
  for (uint32_t position = 0; position < count; ++position) {
    const Type type = member_type(module_, parent.type, position);
    offset = layout_.captured_start(offset, type);
    parts_.push_back({.type = type,
                      .place = is_struct ? members[position] : layout_.of_element(parent.place, parent.type, position),
                      .parent = part,
                      .position = position,
                      .block_number = counts_blocks ? parent.block_number * count + position : parent.block_number,
                      .captured_at = offset});
    if (!counts_blocks) offset += layout_.captured_size(type);
  }
}

void StageSplitter::mark_accessed_parts() {
  for (const StageAccess& access : surveyed_.accesses(*whole_)) {
    if (!access.touches_memory()) continue;
    uint32_t part = 0;
    for (const Value index : surveyed_.inner_path(*whole_, access)) {
      const uint64_t position = integer_value(module_, index).value_or(UINT64_MAX);
      if (parts_[part].first_child == 0 || position >= member_count(module_, parts_[part].type)) break;
      part = parts_[part].first_child + static_cast<uint32_t>(position);
    }
    parts_[part].is_accessed = true;
  }
  for (Part& part : parts_) part.is_accessed |= parts_[part.parent].is_accessed;
}

/// Compilers declare all of gl_PerVertex. On its own, an unused ClipDistance would need a capability, and would clip.
bool StageSplitter::needs_variable(uint32_t leaf) const {
  const Part& part = parts_[leaf];
  if (!part.place.built_in || part.is_accessed || whole_->initializer) return true;
  return is_captured_member(module_, parts_[part.parent].type, part.position) ||
         has_anywhere(module_, whole_->value, spv::Decoration::PassthroughNV);
}

Vector<Word> StageSplitter::positions_of(uint32_t part) const {
  Vector<Word> positions(module_.arena());
  for (; part != 0; part = parts_[part].parent) positions.push_back(parts_[part].position);
  std::ranges::reverse(positions);
  return positions;
}

std::string StageSplitter::name_of_part(uint32_t part, bool shows_vertices) const {
  std::string text = name_of(module_, whole_->value);
  if (shows_vertices && whole_->is_arrayed && !text.empty()) text += "[]";
  Type type = whole_->per_vertex;
  for (const Word position : positions_of(part)) {
    if (module_.op(type) == Op::TypeStruct) {
      const std::string member = member_name(module_, type, position);
      text += text.empty() ? member : '.' + (member.empty() ? std::to_string(position) : member);
    } else if (!text.empty()) {
      text += '[' + std::to_string(position) + ']';
    }
    type = member_type(module_, type, position);
  }
  return text;
}

Value StageSplitter::initializer_of(uint32_t leaf, Type type) const {
  const Value whole = whole_->initializer;
  if (!whole || module_.op(whole) == Op::Undef) return {};
  if (module_.op(whole) == Op::ConstantNull) return module_.intern(Op::ConstantNull, type);
  const auto descend = [&](Value constant) {
    for (const Word position : positions_of(leaf)) constant = constant_member(module_, constant, position);
    if (!constant) relocator_.refuse(*whole_, "its initializer cannot be taken apart");
    return constant;
  };
  if (!whole_->is_arrayed) return descend(whole);
  Vector<Value> vertices(module_.arena());
  do {
    vertices.push_back(descend(constant_member(module_, whole, vertices.size())));
  } while (vertices.size() < member_count(module_, whole_->type));
  return module_.intern(module_.op(whole), type, vertices);
}

void StageSplitter::decorate_piece(uint32_t leaf) {
  const Part& part = parts_[leaf];
  const Type parent = parts_[part.parent].type;
  if (module_.op(parent) == Op::TypeStruct) take_member_decorations(module_, parent, part.position, part.variable);
  const bool has_own_offset = has_decoration(module_, part.variable, spv::Decoration::Offset);
  inherit_decorations(module_, whole_->value, part.variable);

  const auto advance = [&](spv::Decoration decoration, uint32_t step) {
    const std::optional<uint32_t> start = decoration_number(module_, part.variable, decoration);
    if (start && step != 0) set_decoration_number(module_, part.variable, decoration, *start + step);
  };
  // Transform feedback gives each block of an array the next buffer.
  advance(spv::Decoration::XfbBuffer, part.block_number);
  if (!has_own_offset) advance(spv::Decoration::Offset, part.captured_at);
  if (part.place.location) {
    set_decoration_number(module_, part.variable, spv::Decoration::Location, *part.place.location);
  } else if (!part.place.built_in) {
    relocator_.refuse(*whole_, "the location of one of its parts is not known");
  }
}

void StageSplitter::add_piece(uint32_t leaf) {
  Part& part = parts_[leaf];
  const Type type = whole_->is_arrayed ? array_of(module_, part.type, module_[whole_->type].id(1)) : part.type;
  part.variable = add_stage_variable(module_, type, whole_->storage(), initializer_of(leaf, type));
  module_.set_location(part.variable, module_.location(whole_->value));
  set_name(module_, part.variable, name_of_part(leaf, false));
  decorate_piece(leaf);
}

void StageSplitter::report(uint32_t leaf) const {
  InterfaceEntry entry = start_entry(conversion_, *whole_);
  entry.from = entry.to = place_of_stage_variable(module_, parts_[leaf].variable);
  entry.from.name = name_of_part(leaf, true);
  for (const Word position : positions_of(leaf)) entry.path.push_back(position);
  if (whole_->is_arrayed) {
    entry.strides = {1};
    entry.count = member_count(module_, whole_->type);
  }
  request_.result.interface_map.push_back(std::move(entry));
}

NewPlace StageSplitter::find(Builder& builder, Ids path, Type type) {
  size_t depth = whole_->vertex_depth();
  uint32_t part = 0;
  for (; parts_[part].first_child != 0; ++depth) {
    if (depth >= path.size()) return {};
    const uint64_t position = integer_value(module_, path[depth]).value_or(UINT64_MAX);
    if (position >= member_count(module_, parts_[part].type)) return {.choosing_index = depth};
    part = parts_[part].first_child + static_cast<uint32_t>(position);
  }
  Vector<Value> indices(module_.arena());
  indices.append(path.first(whole_->vertex_depth()));
  indices.append(path.subspan(depth));
  return {.pointer = chain_into(module_, builder, parts_[part].variable, indices, type)};
}

void split_per_member_structs(Module& module, const Request& request) {
  const StageInterface surveyed(module);
  StageSplitter splitter(module, surveyed, request, SplitInto::Members, "split-per-member-structs");
  for (const StageVariable& variable : surveyed.variables()) {
    if (holds_blocks(module, variable)) splitter.split(variable);
  }
}

void split_interface_elements(Module& module, const Request& request) {
  const StageInterface surveyed(module);
  StageSplitter splitter(module, surveyed, request, SplitInto::Elements, "interface-variable-scalar-replacement");
  for (const StageVariable& variable : surveyed.variables()) {
    const bool has_location = has_decoration(module, variable.value, spv::Decoration::Location);
    if (has_location && is_row_of_elements(module, variable.per_vertex)) splitter.split(variable);
  }
}

}  // namespace hone
