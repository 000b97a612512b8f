#include "check/load/translate.h"

#include <algorithm>
#include <unordered_map>

#include "check/load/block_order.h"
#include "check/load/decode.h"
#include "check/load/program.h"

namespace hone::check {
namespace {

bool is_terminator(Op op) {
  switch (op) {
    case Op::Branch:
    case Op::BranchConditional:
    case Op::Switch:
    case Op::Return:
    case Op::ReturnValue:
    case Op::Kill:
    case Op::TerminateInvocation:
    case Op::Unreachable:
    case Op::IgnoreIntersectionKHR:
    case Op::TerminateRayKHR:
    case Op::EmitMeshTasksEXT:
    case Op::AbortKHR: return true;
    default: return false;
  }
}

bool does_nothing(Op op) {
  switch (op) {
    case Op::Nop:
    case Op::SelectionMerge:
    case Op::LoopMerge:
    case Op::LoopControlINTEL:
    case Op::MemoryBarrier:
    case Op::LifetimeStart:
    case Op::LifetimeStop:
    case Op::ClPrefetch:
    case Op::UntypedPrefetchKHR: return true;
    default: return false;
  }
}

class Translator {
 public:
  Translator(Program& program, Id id) : program_(program), module_(program.module()), begin_(id), end_(id + 1) {
    if (module_[id].op != Op::Function) throw CannotRun(module_.describe(id) + " is no function");
    while (end_ < module_.size() && module_[end_].op != Op::FunctionEnd && module_[end_].op != Op::Function) ++end_;
    if (module_[end_].op != Op::FunctionEnd) throw CannotRun(module_.describe(id) + " has no end");
    locals_.resize(end_ - begin_);
    function_.id = id;
    function_.result_type = &program.types()[module_[id].type];
  }

  Function translate() && {
    find_blocks();
    find_uses();
    assign_registers();
    if (spans_.empty()) return std::move(function_);

    const std::vector<FlowNode> graph = flow_graph();
    const std::vector<bool> reachable = reachable_blocks(graph);
    const std::vector<uint32_t> order = running_order(graph);
    for (uint32_t rank = 0; rank < order.size(); ++rank) spans_[order[rank]].rank = rank;
    function_.code.reserve(end_ - begin_);
    for (const uint32_t index : order) {
      const Span& span = spans_[index];
      const bool counts = reachable[index] && module_[span.terminator].op != Op::Unreachable;
      function_.blocks.push_back({span.label, static_cast<uint32_t>(function_.code.size()), counts});
      emit_block(span);
    }
    return std::move(function_);
  }

 private:
  struct PhiInput {
    Id phi;
    Id value;
  };

  struct Span {
    Id label = 0;
    Id terminator = 0;
    uint32_t rank = 0;
    std::vector<PhiInput> phi_inputs{};  // that it hands to its successors
  };

  struct Local {
    uint32_t block = 0;
    Id last_use = 0;
    bool leaves_block = false;
    bool address_is_used = false;
    bool in_registers = false;  // of a variable
    uint32_t second_slot = 0;   // of a phi's incoming value, or such a variable's contents
  };

  [[nodiscard]] bool is_local(Id id) const { return id > begin_ && id < end_; }
  Local& local(Id id) { return locals_[id - begin_]; }
  bool in_registers(Id id) { return is_local(id) && local(id).in_registers; }

  uint32_t block_of_label(Id label) {
    if (!is_local(label) || module_[label].op != Op::Label) throw CannotRun("a branch leads to no block");
    return local(label).block;
  }

  void find_blocks() {
    for (Id id = begin_ + 1; id < end_; ++id) {
      const Op op = module_[id].op;
      const bool is_open = !spans_.empty() && spans_.back().terminator == 0;
      if (op == Op::Label && !is_open) {
        spans_.push_back({.label = id});
      } else if (is_open ? op == Op::Label || op == Op::FunctionParameter
                         : op != Op::Nop && (op != Op::FunctionParameter || !spans_.empty())) {
        throw CannotRun(module_.describe(id) + " is out of place");
      } else if (is_terminator(op)) {
        spans_.back().terminator = id;
      }
      local(id).block = static_cast<uint32_t>(spans_.size() - 1);
    }
    if (!spans_.empty() && spans_.back().terminator == 0) throw CannotRun("a block has no end");
  }

  void find_uses() {
    for (Id user = begin_ + 1; user < end_; ++user) {
      const Statement& s = module_[user];
      for (const Word& word : s.words) {
        if (module_.is_id(word))
          note_use(word, user, (s.op == Op::Load || s.op == Op::Store) && &word == s.words.data());
      }
      if (s.op != Op::Phi) continue;
      for (size_t i = 0; i + 1 < s.words.size(); i += 2) {
        spans_[block_of_label(s[i + 1])].phi_inputs.push_back({user, s[i]});
      }
    }
  }

  void note_use(Id value, Id user, bool as_whole_access) {
    const Op op = module_[value].op;
    if (is_local(value)) {
      Local& used = local(value);
      used.last_use = user;
      used.leaves_block |= used.block != local(user).block || user <= value || module_[user].op == Op::Phi;
      used.address_is_used |= !as_whole_access;
    } else if (op == Op::Function) {
      function_.callees.push_back(value);
    } else if (value >= module_.first_function()) {
      throw CannotRun(module_.describe(value) + " is used outside its function");
    } else if (op == Op::Variable || op == Op::UntypedVariableKHR) {
      function_.globals.push_back(value);
    }
  }

  void assign_registers() {
    std::unordered_map<uint32_t, std::vector<uint32_t>> free_slots;  // by number of cells
    const auto release = [&](Id value, Id user) {
      Local& released = local(value);
      if (released.leaves_block || released.last_use != user || module_[value].type == 0) return;
      released.leaves_block = true;
      free_slots[program_.value(value).cells].push_back(program_.value(value).slot);
    };
    for (Id id = begin_ + 1; id < end_; ++id) {
      const Statement& s = module_[id];
      if (s.type != 0) {
        const Type& type = program_.types()[s.type];
        std::vector<uint32_t>& free = free_slots[type.cells];
        const bool reuses = !free.empty() && !local(id).leaves_block;
        program_.define(id, type, reuses ? free.back() : program_.allocate_registers(type.cells));
        if (reuses) free.pop_back();
        assign_storage(id);
      }
      for (const Word& word : s.words) {
        if (module_.is_id(word) && is_local(word)) release(word, id);
      }
    }
  }

  void assign_storage(Id id) {
    const Op op = module_[id].op;
    const Operand& value = program_.value(id);
    if (op == Op::FunctionParameter) {
      function_.parameters.push_back(value);
      const bool is_copied = module_.has_attribute(id, FunctionParameterAttribute::ByVal);
      function_.copies.push_back(is_copied ? program_.allocate_private(value.pointee->size) : 0);
    } else if (op == Op::Phi) {
      local(id).second_slot = program_.allocate_registers(value.cells);
    } else if (op == Op::Variable && !local(id).address_is_used && value.pointee->cells <= max_value_cells) {
      local(id).in_registers = true;
      local(id).second_slot = program_.allocate_registers(value.pointee->cells);
    }
  }

  std::vector<FlowNode> flow_graph() {
    std::vector<FlowNode> graph(spans_.size());
    const auto add_labels = [&](const Statement& s, size_t first, std::vector<uint32_t>& blocks) {
      for (const Word& word : s.from(first)) {
        if (module_.is_id(word)) blocks.push_back(block_of_label(word));
      }
    };
    for (size_t i = 0; i < spans_.size(); ++i) {
      for (Id id = spans_[i].label; id <= spans_[i].terminator; ++id) {
        const Statement& s = module_[id];
        if (s.op == Op::SelectionMerge || s.op == Op::LoopMerge) add_labels(s, 0, graph[i].meeting_points);
        if (s.op == Op::Branch) add_labels(s, 0, graph[i].successors);
        if (s.op == Op::BranchConditional || s.op == Op::Switch) add_labels(s, 1, graph[i].successors);
      }
    }
    return graph;
  }

  Operand second_registers(Id id) {
    const Operand& value = program_.value(id);
    const Type* type = module_[id].op == Op::Phi ? value.type : value.pointee;
    return {.slot = local(id).second_slot, .cells = type->cells, .type = type};
  }

  void emit_block(const Span& span) {
    for (Id id = span.label + 1; id < span.terminator; ++id) emit(id);
    for (const PhiInput& input : span.phi_inputs) {
      emit_copy(second_registers(input.phi), program_.value(input.value), input.phi);
    }
    emit(span.terminator);
    for (Operand& operand : function_.code.back().operands) {
      if (!operand.is_literal && module_[operand.word].op == Op::Label) {
        operand.word = spans_[block_of_label(operand.word)].rank;
      }
    }
  }

  void emit_copy(const Operand& to, const Operand& from, Id id) { function_.code.push_back(make_copy(to, from, id)); }

  void emit(Id id) {
    const Statement& s = module_[id];
    if (does_nothing(s.op)) return;
    if (s.op == Op::Phi) return emit_copy(program_.value(id), second_registers(id), id);
    if (in_registers(id)) return emit_copy(second_registers(id), program_.value(s[1]), id);
    if (s.op == Op::Load && in_registers(s[0])) return emit_copy(program_.value(id), second_registers(s[0]), id);
    if (s.op == Op::Store && in_registers(s[0])) return emit_copy(second_registers(s[0]), program_.value(s[1]), id);
    if (s.op == Op::Variable || s.op == Op::UntypedVariableKHR) return emit_variable(id);

    Instruction& instruction = function_.code.emplace_back(decode(program_, id));
    if (s.op == Op::FunctionCall && module_[s[0]].op != Op::Function) throw CannotRun("a call leads to no function");
    function_.traits |= traits_of(instruction);
    // A pointer's type does not say how the matrix that it points into is laid out.
    if (is_access_chain(s.op) || (s.op == Op::CopyObject && instruction.result.type->is_pointer())) {
      const Type& pointee = s.op == Op::CopyObject ? *instruction[0].pointee : chain_pointee(program_, instruction);
      program_.define(id, *instruction.result.type, instruction.result.slot).pointee = &pointee;
    }
  }

  // The operands become the object's number and the initializer, if there is one.
  void emit_variable(Id id) {
    const Variable variable = program_.variable(id);
    program_.define(id, *program_.value(id).type, program_.value(id).slot).pointee = variable.type;
    Instruction& instruction = function_.code.emplace_back(decode(program_, id));
    const auto object = static_cast<Word>(private_object(program_.allocate_private(variable.type->size)));
    instruction.operands = {{.word = object, .is_literal = true}};
    if (variable.initializer != 0) instruction.operands.push_back(program_.value(variable.initializer));
  }

  Program& program_;
  const Module& module_;
  Id begin_;
  Id end_;
  std::vector<Local> locals_;
  std::vector<Span> spans_;
  Function function_;
};

}  // namespace

Function translate_function(Program& program, Id id) { return Translator(program, id).translate(); }

}  // namespace hone::check
