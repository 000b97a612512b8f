#include "binary/decoder.h"

#include "grammar/operand_walk.h"
#include "ir/effects.h"

namespace hone {

/// Sorts the operand words into ids and literals.
class Decoder::Cursor {
 public:
  Cursor(Decoder& decoder, const Word* at) : decoder_(decoder), at_(at) {}

  bool done() const { return at_ == decoder_.next_; }
  void id(OperandKind /*kind*/) { decoder_.id_operands_.push_back(decoder_.use(*at_++, decoder_.id_operands_.size())); }
  Word literal(OperandKind /*kind*/) {
    decoder_.literal_operands_.push_back(*at_);
    return *at_++;
  }

 private:
  Decoder& decoder_;
  const Word* at_;
};

Decoder::Decoder(std::span<const Word> words, Module& module)
    : module_(module),
      begin_(words.data()),
      end_(words.data() + words.size()),
      bound_(words[3]),
      ids_(module.arena(), bound_, words.size()),
      next_(begin_ + header_words),
      id_operands_(module.arena()),
      literal_operands_(module.arena()) {}

std::string Decoder::place() const {
  std::string text = "word " + std::to_string(start_ - begin_);
  if (const std::optional<Op> op = core_op(*start_ & 0xFFFF)) text += " (Op" + std::string(name(*op)) + ")";
  return text + ": ";
}

void Decoder::fail(const std::string& cause) const { throw InputError(place() + cause); }
void Decoder::fail(const char* cause) const { fail(std::string(cause)); }
void Decoder::fail_id(Word id, const char* cause) const { fail("id %" + std::to_string(id) + " " + cause); }

// Only an opcode's grammar tells ids from literals, so nothing more can be checked than that the rest is whole.
void Decoder::give_up(const std::string& cause) const {
  const Word* at = start_;
  const Word* last = start_;
  bool in_function = in_function_;
  while (at != end_) {
    const Word count = *at >> 16;
    if (count == 0 || count > static_cast<size_t>(end_ - at)) break;
    const std::optional<Op> op = core_op(*at & 0xFFFF);
    if (op == Op::Function || op == Op::FunctionEnd) in_function = op == Op::Function;
    last = std::exchange(at, at + count);
  }
  if (at != end_ || in_function) {
    throw InputError("word " + std::to_string((at == end_ ? last : at) - begin_) +
                     ": the module is cut short or damaged");
  }
  throw Unsupported(place() + cause);
}

void Decoder::fail_framing() {
  const Word count = *start_ >> 16;
  if (count == 0) fail("the instruction's word count is 0");
  if (count > static_cast<size_t>(end_ - start_)) {
    fail("the module is cut short: the instruction has " + std::to_string(count) + " words, and " +
         std::to_string(end_ - start_) + " are left");
  }
  give_up("opcode " + std::to_string(*start_ & 0xFFFF) + " is unknown to this version of hone");
}

void Decoder::identify_extended() {
  if (operands_[0] != set_id_ || set_id_ == 0) {
    const Value import = use(operands_[0], 0);
    if (module_.op(import) != Op::ExtInstImport) fail_id(operands_[0], "is not an extended instruction set");
    set_ = module_.extended_set(import);
    set_id_ = operands_[0];
  }
  const Word number = operands_[1];
  if (const std::optional<Op> flattened = flattened_op(set_, number)) {
    op_ = *flattened;
    operands_ += 2;
    if (operands().size() < info(op_).required) fail("an operand is missing");
  } else if (is_debug_info(set_)) {
    const auto debug_op = static_cast<spv::DebugOp>(number);
    op_ = !in_function_                                  ? Op::DebugInfo
          : debug_op == spv::DebugOp::Declare            ? Op::DebugDeclare
          : debug_op == spv::DebugOp::Value              ? Op::DebugValue
          : debug_op == spv::DebugOp::FunctionDefinition ? Op::DebugFunctionDefinition
                                                         : Op::DebugInfo;
  }
}

Value Decoder::decode() {
  const OpInfo& about = info(op_);
  const Type type = about.has_type ? result_type() : Type{};
  const size_t count = operands().size();
  const bool only_ids = about.tail == OperandTail::Ids || (count == about.leading_ids && count == about.required);
  const bool is_aligned_access = (op_ == Op::Load || op_ == Op::Store) && count == about.leading_ids + 2U &&
                                 operands_[about.leading_ids] == static_cast<Word>(spv::MemoryAccess::Aligned);
  const bool has_ids_first =
      about.group != OpGroup::Internal && (only_ids || about.tail == OperandTail::Literals || is_aligned_access);
  const Value value = has_ids_first ? decode_ids_first(op_, type, operands(), only_ids ? count : about.leading_ids)
                                    : decode_by_layout(type, 0);
  return about.has_result ? define(value) : value;
}

Value Decoder::decode_by_layout(Type type, size_t skipped) {
  id_operands_.clear();
  literal_operands_.clear();
  Cursor cursor(*this, operands_ + skipped);
  Layout operands = layout(op_).subspan(skipped);
  if (op_ == Op::ExtInst || info(op_).group == OpGroup::Internal) {
    cursor.id(OperandKind::IdRef);
    const Word number = cursor.literal(OperandKind::LiteralExtInstInteger);
    const std::optional<Layout> extended = extended_layout(set_, number);
    if (!extended) give_up("extended instruction " + std::to_string(number) + " is unknown to this version of hone");
    operands = *extended;
  }

  const WalkResult result = walk_operands(operands, cursor);
  switch (result.status) {
    case WalkResult::Ok: break;
    case WalkResult::MissingOperand: fail("an operand is missing");
    case WalkResult::UnterminatedString: fail("a string has no end");
    case WalkResult::UnknownEnumerant:
      give_up(std::string(name(result.kind)) + " " + std::to_string(result.value) +
              " is unknown to this version of hone");
  }
  if (!cursor.done()) fail("the instruction has too many operands");
  return module_.create(op_, type, id_operands_, literal_operands_);
}

IdEntry& Decoder::unusual_entry(Word id) {
  if (id == 0) fail("0 is not an id");
  if (id >= bound_) fail("id %" + std::to_string(id) + " is not below the id bound, " + std::to_string(bound_));
  return ids_[id];
}

Type Decoder::unusual_result_type() {
  IdEntry& found = entry(start_[1]);
  if (found.is_undefined()) fail_id(start_[1], "is not defined");
  if (found.state != IdState::Value || info(module_.op(found.value)).role != OpRole::Type) {
    fail_id(start_[1], "is not a type");
  }
  found.is_type = true;
  return found.value;
}

bool Decoder::may_use_ahead() const {
  switch (op_) {
    case Op::EntryPoint:
    case Op::ExecutionMode:
    case Op::ExecutionModeId:
    case Op::Decorate:
    case Op::DecorateId:
    case Op::MemberDecorate:
    case Op::MemberDecorateIdEXT:
    case Op::DebugInfo:
    case Op::ExtInst:
    case Op::ExtInstWithForwardRefsKHR:
    case Op::GraphEntryPointARM: return !in_function_;
    default: return false;
  }
}

// Passes move the operands of the instructions that they understand into phis, where no function may stand.
bool Decoder::may_name_function(size_t position) const {
  if (op_ == Op::FunctionCall) return position == 0;
  return is_debug(op_) || (effect(op_) == Effect::Unknown && op_ != Op::Store && op_ != Op::ConstantComposite);
}

bool Decoder::is_plain_function_use(size_t position) const {
  switch (op_) {
    case Op::FunctionCall:
    case Op::EntryPoint:
    case Op::ExecutionMode:
    case Op::ExecutionModeId: return position == 0;
    case Op::DebugFunctionDefinition: return position == 2;
    case Op::DebugInfo: return !in_function_;
    default: return false;
  }
}

Value Decoder::unusual_use(Word id, size_t position) {
  IdEntry& found = entry(id);
  switch (found.state) {
    case IdState::Value:
      if (!is_in_reach(found)) fail_id(id, "belongs to another function");
      crosses_blocks_ = true;
      return found.value;
    case IdState::AwaitedPointer:
      if (info(op_).role != OpRole::Type && !may_use_ahead()) fail_id(id, "is used before it is defined");
      return found.value;
    case IdState::AwaitedInVain: return found.value;
    case IdState::Label:
    case IdState::AwaitedLabel: fail_id(id, "is a label, not a value");
    case IdState::Group:
    case IdState::Nothing: fail_id(id, "is not a value");
    case IdState::Unseen:
      found.value = module_.create(Op::Pending, {});
      module_.set_source_id(found.value, id);
      found.state = IdState::AwaitedGlobal;
      [[fallthrough]];
    case IdState::AwaitedGlobal:
      if (op_ == Op::TypeForwardPointer) {
        found.state = IdState::AwaitedPointer;
        return found.value;
      }
      if (may_use_ahead()) break;
      // Anything else can only be naming a function.
      if (op_ == Op::Phi || info(op_).role == OpRole::Type) fail_id(id, "is not defined");
      found.state = IdState::AwaitedFunction;
      [[fallthrough]];
    case IdState::AwaitedFunction:
    case IdState::Function:
      if (info(op_).role == OpRole::Type) fail_id(id, "is not a type");
      if (may_name_function(position)) break;
      if (found.state == IdState::Function) fail_id(id, "is a function, not a value");
      found.state = IdState::AwaitedInVain;
      break;
  }
  if (!is_plain_function_use(position)) {
    found.flags.add(Flag::Referenced);
    module_.add_flags(found.value, {Flag::Referenced});
  }
  return found.value;
}

Value Decoder::unusual_define(Value value, IdState state) {
  const Word id = result_id();
  IdEntry& found = entry(id);
  if (!found.is_undefined()) fail_id(id, "is defined twice");
  if (found.is_awaited()) {
    const bool is_pointer = op_ == Op::TypePointer || op_ == Op::TypeUntypedPointerKHR;
    const bool fits = found.state == IdState::AwaitedLabel      ? state == IdState::Label
                      : found.state == IdState::AwaitedFunction ? state == IdState::Function
                      : found.state == IdState::AwaitedPointer  ? is_pointer
                                                                : !in_function_ || state == IdState::Function;
    if (!fits || found.state == IdState::AwaitedInVain)
      fail_id(id, "is used before it is defined, or as the wrong kind of thing");
    if (state == IdState::Value) found.flags.add(Flag::Referenced);
    if (value != found.value) {
      const Inst& inst = module_[value];
      module_.rewrite(found.value, inst.op, inst.ids(), inst.literals());
      module_.set_type(found.value, inst.type);
      module_.free(std::exchange(value, found.value));
    }
  }
  bind(found, id, value, state);
  return value;
}

void Decoder::define_without_record(IdState state) {
  IdEntry& found = entry(result_id());
  if (found.state != IdState::Unseen) fail_id(result_id(), "is defined twice, or used as a value");
  found.state = state;
}

void Decoder::rebind(Value global) {
  IdEntry& found = ids_[result_id()];
  found.value = global;
  found.home = IdEntry::everywhere;
}

void Decoder::open_function() {
  in_function_ = true;
  crosses_blocks_ = false;
  defining_home_ = first_home_ = ++home_;
  blocks_between_ = 0;
}

void Decoder::close_function() {
  in_function_ = false;
  first_home_ = home_ + 1;
  blocks_between_ = 0;
  defining_home_ = IdEntry::everywhere;
}

}  // namespace hone
