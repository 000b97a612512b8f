#include "check/load/module.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "grammar/operand_walk.h"

namespace hone::check {
namespace {

constexpr size_t max_module_words = size_t{1} << 28;
constexpr size_t max_annotations = size_t{1} << 22;

std::string op_name(Op op) { return "Op" + std::string(name(op)); }

/// Instructions that say nothing about behaviour. Their operands are not even read.
bool is_commentary(Op op) {
  switch (op) {
    case Op::Source:
    case Op::SourceContinued:
    case Op::SourceExtension:
    case Op::ModuleProcessed:
    case Op::Name:
    case Op::MemberName:
    case Op::Line:
    case Op::NoLine: return true;
    default: return false;
  }
}

}  // namespace

/// Rewrites the ids in each statement to positions. It is the cursor of the grammar's walk over operands.
class Module::Linker {
 public:
  explicit Linker(Module& module) : module_(module), low_ids_(module.words_.size()) {
    for (Id id = 1; id < module.size(); ++id) {
      if (!info(module[id].op).has_result) continue;
      Id& position = position_of(module[id].result_number);
      if (position != 0) throw CannotRun("%" + std::to_string(module[id].result_number) + " is defined twice");
      position = id;
    }
  }

  void link(Statement& statement) {
    if (is_commentary(statement.op)) {
      statement = {};
      return;
    }
    if (info(statement.op).has_type) statement.type = resolve(statement.type);
    next_ = static_cast<size_t>(statement.words.data() - module_.words_.data());
    end_ = next_ + statement.words.size();
    if (statement.op == Op::ExtInst || statement.op == Op::ExtInstWithForwardRefsKHR) {
      link_extended(statement);
    } else if (statement.op == Op::Switch) {
      link_switch(statement);
    } else {
      walk(statement.op);
    }
  }

  [[nodiscard]] bool done() const { return next_ >= end_; }
  Word literal(OperandKind /*kind*/) { return module_.words_[next_++]; }
  void id(OperandKind /*kind*/ = OperandKind::IdRef) {
    if (done()) throw CannotRun("an instruction lacks an operand");
    module_.is_id_[next_] = true;
    module_.words_[next_] = resolve(module_.words_[next_]);
    ++next_;
  }

 private:
  Id& position_of(Word number) { return number < low_ids_.size() ? low_ids_[number] : high_ids_[number]; }

  Id resolve(Word number) {
    const Id position = position_of(number);
    if (position == 0) throw CannotRun("%" + std::to_string(number) + " is used but not defined");
    return position;
  }

  void walk(Op op) {
    if (!walk_operands(layout(op), *this)) throw CannotRun(op_name(op) + " has a missing or unknown operand");
  }

  void link_extended(Statement& statement) {
    id();
    ++next_;
    const std::string set_name = decode_string(module_[statement[0]].words);
    const ExtendedSet set = extended_set_named(set_name);
    if (const std::optional<Op> op = flattened_op(set, statement[1])) {
      statement.op = *op;
      statement.words = statement.from(2);
      walk(*op);
    } else if (set == ExtendedSet::Unknown || set_name == "NonSemantic.DebugPrintf") {
      while (!done()) id();
    } else if (set == ExtendedSet::Glsl || set == ExtendedSet::Cl) {
      throw CannotRun(set_name + " has no instruction " + std::to_string(statement[1]));
    } else {
      statement = {};
    }
  }

  // A case's literal is as wide as the selector.
  void link_switch(const Statement& statement) {
    id();
    id();
    const Statement& selector_type = module_[module_[statement[0]].type];
    const size_t literal_words = selector_type[0] > 32 ? 2 : 1;
    while (!done()) {
      next_ += literal_words;
      id();
    }
  }

  Module& module_;
  std::vector<Id> low_ids_;
  std::unordered_map<Word, Id> high_ids_;
  size_t next_ = 0;
  size_t end_ = 0;
};

Module::Module(std::span<const Word> words) {
  if (words.size() < header_words || words[0] != spirv_magic) throw CannotRun("it is not SPIR-V");
  if (words.size() > max_module_words) throw CannotRun("it is too large");
  words_.assign(words.begin(), words.end());
  is_id_.resize(words.size());
  split();
  Linker linker(*this);
  for (Id id = 1; id < size(); ++id) linker.link(statements_[id]);
  collect_annotations();
  collect_entries();
}

void Module::split() {
  statements_.reserve(words_.size() / 4);
  statements_.emplace_back();
  for (std::span<const Word> rest = std::span(words_).subspan(header_words); !rest.empty();) {
    const size_t count = rest[0] >> 16;
    const std::optional<Op> op = core_op(rest[0] & 0xFFFF);
    if (!op) throw CannotRun("opcode " + std::to_string(rest[0] & 0xFFFF) + " is unknown");
    const OpInfo& shape = info(*op);
    const size_t leading = size_t{1} + (shape.has_type ? 1 : 0) + (shape.has_result ? 1 : 0);
    if (count < leading || count > rest.size()) throw CannotRun(op_name(*op) + " is cut short");
    if (*op == Op::Function && first_function_ == 0) first_function_ = size();
    statements_.push_back({.op = *op,
                           .type = shape.has_type ? rest[1] : 0,
                           .result_number = shape.has_result ? rest[leading - 1] : 0,
                           .words = rest.subspan(leading, count - leading)});
    rest = rest.subspan(count);
  }
  if (first_function_ == 0) first_function_ = size();
}

void Module::collect_annotations() {
  std::unordered_map<Id, std::vector<Annotation>> groups;
  const auto apply_group = [&](Id group, Id target, Word member) {
    for (const Annotation& shared : groups[group]) {
      annotations_.push_back({target, member, shared.kind, shared.parameters});
    }
    if (annotations_.size() > max_annotations) throw CannotRun("it has too many decorations");
  };
  for (Id id = 1; id < first_function_; ++id) {
    const Statement& s = statements_[id];
    if (s.op == Op::Decorate || s.op == Op::DecorateId) {
      const bool on_group = (*this)[s[0]].op == Op::DecorationGroup;
      (on_group ? groups[s[0]] : annotations_).push_back({s[0], whole, Decoration(s[1]), s.from(2)});
    } else if (s.op == Op::MemberDecorate) {
      annotations_.push_back({s[0], s[1], Decoration(s[2]), s.from(3)});
    } else if (s.op == Op::GroupDecorate) {
      for (const Id target : s.from(1)) apply_group(s[0], target, whole);
    } else if (s.op == Op::GroupMemberDecorate) {
      for (size_t i = 1; i + 1 < s.words.size(); i += 2) apply_group(s[0], s[i], s[i + 1]);
    }
  }
  std::ranges::sort(annotations_, {}, [](const Annotation& a) { return std::tuple(a.target, a.member, a.kind); });
  annotated_.resize(size());
  for (const Annotation& annotation : annotations_) annotated_[annotation.target] = true;
}

void Module::collect_entries() {
  for (Id id = 1; id < size(); ++id) {
    const Statement& s = statements_[id];
    if (s.op == Op::Capability && Capability(s[0]) == Capability::Kernel) {
      is_kernel_ = true;
    } else if (s.op == Op::ExecutionMode || s.op == Op::ExecutionModeId) {
      execution_modes_.push_back(id);
    } else if (s.op == Op::EntryPoint) {
      std::string entry_name = decode_string(s.from(2));
      const std::span<const Word> interface = s.from(3 + entry_name.size() / 4);
      entries_.push_back({std::move(entry_name), ExecutionModel(s[0]), s[1], interface});
    } else if (s.op == Op::Function) {
      std::optional<Linkage> link = linkage(id);
      if (link && !link->imported) entries_.push_back({std::move(link->name), std::nullopt, id, {}});
    }
  }
}

std::span<const Module::Annotation> Module::annotations(Id target, Decoration kind, Word member) const {
  if (target >= size() || !annotated_[target]) return {};
  // Not `equal_range`: Clang 14 cannot compile libstdc++'s subrange.
  const auto key_of = [](const Annotation& a) { return std::tuple(a.target, a.member, a.kind); };
  const std::tuple key(target, member, kind);
  return {std::ranges::lower_bound(annotations_, key, {}, key_of),
          std::ranges::upper_bound(annotations_, key, {}, key_of)};
}

std::optional<Word> Module::decoration(Id target, Decoration kind, Word member) const {
  const std::span<const Annotation> found = annotations(target, kind, member);
  if (found.empty()) return std::nullopt;
  return found[0].parameters.empty() ? 0 : found[0].parameters[0];
}

bool Module::has_attribute(Id parameter, FunctionParameterAttribute attribute) const {
  return std::ranges::any_of(annotations(parameter, Decoration::FuncParamAttr, whole), [&](const Annotation& a) {
    return !a.parameters.empty() && FunctionParameterAttribute(a.parameters[0]) == attribute;
  });
}

std::optional<Linkage> Module::linkage(Id target) const {
  const std::span<const Annotation> found = annotations(target, Decoration::LinkageAttributes, whole);
  if (found.empty() || found[0].parameters.empty()) return std::nullopt;
  const std::span<const Word> parameters = found[0].parameters;
  return Linkage{decode_string(parameters), LinkageType(parameters.back()) == LinkageType::Import};
}

std::string Module::describe(Id id) const {
  const Statement& s = (*this)[id];
  return s.result_number == 0 ? op_name(s.op) : op_name(s.op) + " %" + std::to_string(s.result_number);
}

}  // namespace hone::check
