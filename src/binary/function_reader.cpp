#include "binary/function_reader.h"

#include "analysis/cache.h"
#include "analysis/soundness.h"
#include "binary/memory_flags.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "ir/types.h"

namespace hone {
namespace {

bool belongs_outside_functions(Op op) {
  switch (op) {
    case Op::Function:
    case Op::FunctionParameter:
    case Op::Capability:
    case Op::Extension:
    case Op::ExtInstImport:
    case Op::MemoryModel:
    case Op::EntryPoint:
    case Op::ExecutionMode:
    case Op::ExecutionModeId:
    case Op::String:
    case Op::Name:
    case Op::MemberName:
    case Op::Decorate:
    case Op::MemberDecorate:
    case Op::DecorationGroup:
    case Op::GroupDecorate:
    case Op::GroupMemberDecorate:
    case Op::TypeForwardPointer: return true;
    default: return info(op).role != OpRole::Other;
  }
}

bool is_variable_pointer(const Module& module, Type type) {
  return (module.has(Feature::VariableBufferPointers) &&
          is_pointer_to(module, type, spv::StorageClass::StorageBuffer)) ||
         (module.has(Feature::VariableWorkgroupPointers) && is_pointer_to(module, type, spv::StorageClass::Workgroup));
}

class FunctionReader {
 public:
  FunctionReader(Decoder& decoder, LocationReader& locations, Function& function)
      : decoder_(decoder),
        locations_(locations),
        module_(decoder.module()),
        function_(function),
        editor_(function),
        phis_(module_.arena()) {}

  void read() {
    const Word* const start = decoder_.position();
    decoder_.open_function();
    Op op = next_beyond_locations();
    for (; op == Op::FunctionParameter || is_debug(op); op = next_beyond_locations()) {
      if (op != Op::FunctionParameter) {
        early_debug_.push_back(decode_debug_instruction());
        continue;
      }
      const Value parameter = decoder_.decode();
      classify_variable(module_, parameter);
      function_.add_parameter(parameter);
    }
    for (; op != Op::FunctionEnd; op = next_beyond_locations()) {
      if (op == Op::Label) {
        read_block();
      } else if (is_debug(op)) {
        module_.free(decode_debug_instruction());  // between blocks, where no invocation ever is
      } else {
        decoder_.fail("the instruction is in no block: a label or OpFunctionEnd is missing");
      }
    }
    locations_.reset();
    const Word* const resume = decoder_.next_position();
    if (function_.has_body()) finish(start);
    decoder_.close_function();
    decoder_.seek(resume);
  }

 private:
  struct PendingPhi {
    Value phi;
    const Word* position;
  };

  Op next() {
    if (decoder_.at_end()) decoder_.fail("the module is cut short: the function has no OpFunctionEnd");
    return decoder_.advance();
  }

  Op next_beyond_locations() {
    for (;;) {
      const Op op = next();
      if (op == Op::Line || op == Op::NoLine) {
        locations_.read_line();
      } else if (op != Op::DebugInfo || !locations_.read_debug_location()) {
        return op;
      }
    }
  }

  Block* target(Word id) {
    IdEntry& entry = decoder_.entry(id);
    if (entry.state == IdState::Unseen) {
      entry.value = editor_.add_block()->label;
      entry.state = IdState::AwaitedLabel;
      module_.set_source_id(entry.value, id);
    } else if (entry.state != IdState::AwaitedLabel &&
               (entry.state != IdState::Label || !decoder_.is_in_reach(entry))) {
      decoder_.fail_id(id, "is not a label of this function");
    }
    return module_.block(entry.value);
  }

  void read_block() {
    const bool is_entry = !function_.has_body();
    if (!is_entry) decoder_.open_block();
    const IdEntry& entry = decoder_.entry(decoder_.result_id());
    block_ = entry.state == IdState::AwaitedLabel ? module_.block(entry.value) : editor_.add_block();
    decoder_.define(block_->label, IdState::Label);
    if (is_entry) {
      last_variable_ = block_->label;
      for (const Value parameter : function_.parameters()) module_.set_block(parameter, block_);
      for (const Value debug : early_debug_) append(debug);
    }
    do {
      if (decoder_.is_before_plain_instruction()) read_plain_instructions();
    } while (read_instruction(next()));
    locations_.reset();
  }

  HONE_NEVER_INLINE void read_plain_instructions() {
    const LocationId location = locations_.current();
    function_.append_plain_code(block_, [&](auto append) {
      decoder_.decode_plain_run([&](Value value) {
        append(value);
        if (location != 0) module_.set_location(value, location);
      });
    });
  }

  /// Returns whether the block goes on.
  bool read_instruction(Op op) {
    switch (op) {
      case Op::Line:
      case Op::NoLine: locations_.read_line(); return true;
      case Op::DebugInfo:
        if (locations_.read_debug_location()) return true;
        break;
      case Op::Phi: defer_phi(); return true;
      case Op::Variable:
      case Op::UntypedVariableKHR: read_variable(); return true;
      case Op::Undef: add_decoded_global(decoder_, decoder_.decode()); return true;
      case Op::SelectionMerge:
      case Op::LoopMerge: read_merge(); return false;
      case Op::Branch:
      case Op::BranchConditional:
      case Op::Switch: read_branch(); return false;
      case Op::FunctionCall: read_call(); return true;
      case Op::Label:
      case Op::FunctionEnd: decoder_.fail("the block before has no terminator");
      case Op::DebugDeclare:
      case Op::DebugValue: append(decode_debug_instruction()); return true;
      case Op::DebugFunctionDefinition: read_function_definition(); return true;
      default: break;
    }
    if (effect(op) == Effect::Unknown && belongs_outside_functions(op))
      decoder_.fail("the instruction cannot stand in a block");
    const Value value = decoder_.decode();
    if (op == Op::Load || op == Op::Store || op == Op::ImageRead || op == Op::ImageSparseRead)
      classify_access(module_, value);
    append(value);
    return !is_terminator(op);
  }

  HONE_ALWAYS_INLINE void append(Value value) {
    function_.append(block_, value);
    locations_.apply(value);
  }

  void read_variable() {
    if (block_ != function_.entry()) decoder_.fail("a variable is outside its function's first block");
    const std::span<const Word> operands = decoder_.operands();
    if (static_cast<spv::StorageClass>(operands[0]) != spv::StorageClass::Function) {
      decoder_.fail("a variable in a function is not of the Function storage class");
    }
    const bool is_bare = operands.size() == 1;
    const Value variable = is_bare
                               ? decoder_.define(module_.create(decoder_.op(), decoder_.result_type(), {}, operands))
                               : decoder_.decode();
    for (const Value operand : module_[variable].ids()) {
      if (module_.block(operand)) decoder_.fail("a variable's initializer is not a constant or a global");
    }
    if (module_.has(Feature::HasVolatile)) classify_variable(module_, variable);
    // Debug information that stood between the variables comes after them.
    function_.insert(module_[last_variable_].next(), variable);
    locations_.apply(variable);
    last_variable_ = variable;
  }

  void read_call() {
    const Value call = decoder_.decode();
    const Word callee = decoder_.operands()[0];
    const IdState state = decoder_.entry(callee).state;
    if (state != IdState::Function && state != IdState::AwaitedFunction) decoder_.fail_id(callee, "is not a function");
    // The call can be inlined, and then nothing stands for a result that it does not have.
    if (module_.op(module_.type(call)) == Op::TypeVoid) decoder_.entry(decoder_.result_id()).state = IdState::Nothing;
    append(call);
  }

  // It has to stay in the entry block, so it goes ahead of anything at which that may be split.
  void read_function_definition() {
    const Value definition = decode_debug_instruction();
    function_.insert(module_[last_variable_].next(), definition);
    locations_.apply(definition);
  }

  Value decode_debug_instruction() {
    const Value value = decoder_.decode();
    const Inst& inst = module_[value];
    if (inst.ids().size() < 3) decoder_.fail("an operand is missing");
    if (inst.op == Op::DebugFunctionDefinition && inst.id(2) != function_.declaration()) {
      decoder_.fail("DebugFunctionDefinition names another function");
    }
    // It can go at any time, so nothing may use its result.
    decoder_.entry(decoder_.result_id()).state = IdState::Nothing;
    return value;
  }

  void read_merge() {
    const std::span<const Word> operands = decoder_.operands();
    const bool is_loop = decoder_.op() == Op::LoopMerge;
    Block* const merge = target(operands[0]);
    Block* continue_target = is_loop ? target(operands[1]) : nullptr;
    if (is_loop && continue_target == block_ && block_->continue_of) {
      doubly_continued_.push_back(block_);
      continue_target = nullptr;
    }
    if (is_loop && block_ == function_.entry()) decoder_.fail("a loop starts at the function's first block");
    if (merge->merge_of || merge == block_ || merge == continue_target ||
        (continue_target && continue_target->continue_of)) {
      // In a kernel the instruction is only a hint, and can go.
      if (module_.has(Feature::Structured)) decoder_.give_up("the merge or continue target already has another role");
    } else {
      const size_t labels = is_loop ? 2 : 1;
      if (operands.size() > labels + 1 || operands[labels] != 0) block_->hints = decoder_.decode_by_layout({}, labels);
      if (is_loop) {
        editor_.make_loop(block_, merge, continue_target);
      } else {
        editor_.make_selection(block_, merge);
      }
    }
    const Op branch = next_beyond_locations();
    if (branch != Op::BranchConditional && branch != (is_loop ? Op::Branch : Op::Switch)) {
      decoder_.fail("the merge instruction before is not followed by a branch that fits it");
    }
    read_branch();
  }

  /// The position among the successors of the edge to a label, which is added if it is new.
  Word edge_to(Word id) {
    Block* const to = target(id);
    if (to == function_.entry()) decoder_.fail("the branch goes to the function's first block");
    if (to->predecessors.empty() || to->predecessors.back().block != block_) editor_.add_edge(block_, to);
    return to->predecessors.back().position;
  }

  void read_branch() {
    const std::span<const Word> operands = decoder_.operands();
    const Op op = decoder_.op();
    if (op == Op::Branch) {
      if (operands.size() != 1) decoder_.fail("the instruction has too many operands");
      edge_to(operands[0]);
      return append(module_.create(op, {}));
    }
    const Value condition = decoder_.use(operands[0], 0);
    edge_to(operands[1]);
    if (op == Op::BranchConditional) {
      edge_to(operands[2]);
      return append(module_.create(op, {}, {condition}, operands.subspan(3)));
    }

    const Inst& type = module_[module_.type(condition)];
    if (type.op != Op::TypeInt) decoder_.fail("the selector is not an integer");
    if (type.literal(0) > 64) decoder_.give_up("the selector is wider than 64 bits");
    const size_t stride = type.literal(0) > 32 ? 3 : 2;
    if ((operands.size() - 2) % stride != 0) decoder_.fail("a case has no label");
    const Value branch = module_.create(op, {}, {condition}, operands.subspan(2));
    const std::span<Word> cases = module_.literals_to_fill(branch);
    for (size_t i = stride - 1; i < cases.size(); i += stride) cases[i] = edge_to(cases[i]);
    append(branch);
  }

  // A phi's operands may be defined later, and are stored in the order of edges that may not exist yet.
  void defer_phi() {
    const Value phi = decoder_.define(module_.create(Op::Phi, decoder_.result_type()));
    if (block_ == function_.entry()) decoder_.fail("a phi is in the function's first block");
    module_.set_block(phi, block_);
    locations_.apply(phi);
    phis_.push_back({phi, decoder_.position()});
  }

  void complete_phis() {
    Vector<uint32_t> position_of(module_.arena(), function_.blocks().size());
    for (const auto [phi, position] : reversed(phis_)) {
      Block* const block = module_.block(phi);
      const Vector<Edge>& predecessors = block->predecessors;
      if (!function_.has_phis(block)) {
        for (uint32_t i = 0; i < predecessors.size(); ++i) position_of[predecessors[i].block->index] = i;
      }
      decoder_.seek(position);
      decoder_.advance();
      const std::span<const Word> pairs = decoder_.operands();
      if (pairs.size() % 2 != 0 || pairs.size() / 2 < predecessors.size()) decoder_.fail("an operand is missing");
      module_.resize_ids(phi, predecessors.size());
      const std::span<Value> operands = module_.ids_to_fill(phi);
      std::ranges::fill(operands, Value{});
      for (size_t i = 0; i < pairs.size(); i += 2) {
        const bool is_label = decoder_.entry(pairs[i + 1]).state == IdState::Label;
        const Block* const from = is_label ? target(pairs[i + 1]) : nullptr;
        const uint32_t at = from ? position_of[from->index] : 0;
        if (at >= operands.size() || predecessors[at].block != from)
          decoder_.fail_id(pairs[i + 1], "is not a predecessor");
        operands[at] = decoder_.use(pairs[i], i);
        if (module_.type(operands[at]) != module_.type(phi)) decoder_.fail_id(pairs[i], "does not have the phi's type");
      }
      if (std::ranges::find(operands, Value{}) != operands.end()) decoder_.fail("a predecessor has no value");
      function_.insert(function_.first(block), phi);
    }
  }

  void finish(const Word* start) {
    if (function_.blocks().size() == 1) return;
    for (const Block* block : function_.blocks()) {
      if (function_.first(block) == block->label) {
        decoder_.fail_id(module_.source_id(block->label), "is the target of a branch or merge, but is not defined");
      }
    }
    complete_phis();
    decoder_.seek(start);
    decoder_.advance();
    for (Block* loop : doubly_continued_) {
      if (loop->is_loop()) editor_.make_loop(loop, loop->merge, editor_.split_before(function_.terminator(loop)));
    }

    editor_.settle_input();
    if (const auto fault = find_structure_fault(function_, constructs(function_))) {
      decoder_.give_up("control flow is not structured: block %" +
                       std::to_string(module_.source_id(fault->block->label)) + " " + fault->cause);
    }
    if (constructs(function_).max_depth() > max_nesting_depth) {
      decoder_.fail("control flow is nested more than " + std::to_string(max_nesting_depth) + " deep");
    }
    if (!decoder_.crosses_blocks() && phis_.empty()) return;
    if (const auto fault = find_dominance_fault(function_, dominance(function_))) {
      decoder_.fail_id(module_.source_id(fault->operand), "is used where its definition does not dominate");
    }
  }

  Decoder& decoder_;
  LocationReader& locations_;
  Module& module_;
  Function& function_;
  FlowEditor editor_;
  Block* block_ = nullptr;
  Value last_variable_{};
  Vector<PendingPhi> phis_;
  // Headers that are the continue target both of their own loop and of the one around it. A block has one such role, so
  // their own loop gets a new target.
  Vector<Block*> doubly_continued_{module_.arena()};
  Vector<Value> early_debug_{module_.arena()};  // the OpenCL sets may describe parameters before the first block
};

}  // namespace

void read_function(Decoder& decoder, LocationReader& locations) {
  Module& module = decoder.module();
  const Value declaration = decoder.define(decoder.decode_by_layout(decoder.result_type(), 0), IdState::Function);
  locations.apply(declaration);
  FunctionReader(decoder, locations, module.add_function(declaration)).read();
}

Value add_decoded_global(Decoder& decoder, Value global) {
  Module& module = decoder.module();
  const Inst& inst = module[global];
  const bool was_undefined = inst.op == Op::Undef;
  // A load may take its pointer from a phi of either, but when the phi has folded, only from the null pointer.
  if (was_undefined && is_variable_pointer(module, inst.type)) module.rewrite(global, Op::ConstantNull, {}, {});
  const bool is_type = info(inst.op).role == OpRole::Type;
  const bool stands_alone = is_type || !inst.flags.empty();
  const Value first = module.offer(global);
  if (first != global && !stands_alone) {
    module.free(global);
    decoder.rebind(first);
    return first;
  }
  if (was_undefined) decoder.rebind(global);
  module.add_global(global);
  return global;
}

}  // namespace hone
