#include "debug/watch.h"

#include <algorithm>
#include <utility>

#include "debug/source_instruction.h"
#include "grammar/operand_walk.h"

namespace hone::generator {
namespace {

class Watcher {
 public:
  Watcher(std::span<const Word> module, bool is_original) : module_(module), is_original_(is_original) {}

  WatchedModule run() && {
    result_.words.assign(module_.begin(), module_.begin() + header_words);
    for (const SourceInstruction& instruction : instructions_of(module_)) {
      if (instruction.result() != 0) definitions_.emplace(instruction.result(), instruction.words);
      if (instruction.op == Op::Function && printf_ == 0) return {};
      if (instruction.op == Op::ExtInst && instruction.words[3] == printf_) {
        stop();
        continue;
      }
      result_.words.insert(result_.words.end(), instruction.words.begin(), instruction.words.end());
      if (instruction.op == Op::ExtInst && instruction.words[3] == debug_set_) {
        visit_debug(static_cast<spv::DebugOp>(instruction.words[4]), instruction.words.subspan(5));
      } else {
        visit(instruction);
      }
    }
    return std::move(result_);
  }

 private:
  struct Memory {
    SourceVariable variable;
    Id pointer;
    Id frame;
  };

  const SourceInstruction& definition(Id id) const { return definitions_.at(id); }
  Word constant(Id id) const { return definition(id).words[3]; }
  Id pointee(Id pointer) const { return definition(definition(pointer).type()).words[3]; }

  SourceVariable variable(Id description) const {
    const Word line = definition(description).words[8];
    return has_literals_ ? line : constant(line);
  }

  Id function_scope(Id scope) const {
    const std::span<const Word> words = definition(scope).words;
    return words[4] == word(spv::DebugOp::LexicalBlock) ? words[8] : scope;
  }

  void visit(const SourceInstruction& instruction) {
    const std::span<const Word> words = instruction.words;
    switch (instruction.op) {
      case Op::ExtInstImport: return note_import(words[1], decode_string(words.subspan(2)));
      case Op::TypeVoid: void_ = words[1]; break;
      case Op::TypeBool:
      case Op::TypeInt:
      case Op::TypeFloat: result_.shapes[words[1]] = {}; break;
      case Op::TypeVector:
      case Op::TypeMatrix: return add_shape(words[1], Words(words[3], words[2]));
      case Op::TypeArray:
        if (definition(words[3]).op == Op::Constant) add_shape(words[1], Words(constant(words[3]), words[2]));
        break;
      case Op::TypeStruct: return add_shape(words[1], Words(words.begin() + 2, words.end()));
      case Op::Function:
        locals_.clear();
        blocks_ = 0;
        is_entered_ = false;
        break;
      case Op::Label:
        // Only what the first block declares is sure to have been declared.
        if (++blocks_ == 2) lasting_locals_ = locals_.size();
        if (blocks_ > 1) locals_.resize(lasting_locals_);
        scope_ = frame_ = 0;
        break;
      default: break;
    }
  }

  void note_import(Id id, std::string_view name) {
    if (name == printf_set) printf_ = id;
    if (!is_debug_info(extended_set_named(name))) return;
    debug_set_ = id;
    has_literals_ = extended_set_named(name) != ExtendedSet::ShaderDebugInfo;
  }

  void add_shape(Id type, Words members) {
    uint32_t scalars = 0;
    for (const Id member : members) {
      if (!result_.shapes.contains(member)) return;
      scalars += result_.shapes[member].scalars;
    }
    result_.shapes[type] = {scalars, std::move(members)};
  }

  void visit_debug(spv::DebugOp op, std::span<const Word> operands) {
    switch (op) {
      case spv::DebugOp::GlobalVariable:
        if (is_original_ && is_private_variable(definition(operands[7])))
          add_memory(globals_, has_literals_ ? operands[3] : constant(operands[3]), 0, operands[7]);
        break;
      case spv::DebugOp::LocalVariable:
        result_.variables[has_literals_ ? operands[3] : constant(operands[3])].scope = operands[5];
        break;
      case spv::DebugOp::Scope:
        scope_ = function_scope(operands[0]);
        frame_ = operands.size() > 1 ? operands[1] : 0;
        if (is_original_ && !std::exchange(is_entered_, true)) forget_last_call();
        break;
      case spv::DebugOp::NoScope: scope_ = frame_ = 0; break;
      case spv::DebugOp::Declare: add_memory(locals_, variable(operands[0]), scope_, operands[1]); break;
      case spv::DebugOp::Value: return assign(operands);
      default: break;
    }
  }

  static bool is_private_variable(const SourceInstruction& global) {
    return global.op == Op::Variable && global.words[3] == word(spv::StorageClass::Private);
  }

  void add_memory(std::vector<Memory>& list, SourceVariable variable, Id scope, Id pointer) {
    result_.variables[variable] = {scope, pointee(pointer)};
    if (result_.shapes.contains(pointee(pointer))) list.push_back({variable, pointer, frame_});
  }

  void forget_last_call() {
    for (const auto& [variable, description] : result_.variables) {
      if (description.scope == scope_) emit({.kind = Event::Assign, .variable = variable}, 0);
    }
  }

  void assign(std::span<const Word> operands) {
    Event event{.kind = Event::Assign, .variable = variable(operands[0]), .frame = frame_};
    for (const Id index : operands.subspan(3)) event.path.push_back(constant(index));
    const Id type = definition(operands[1]).type();
    result_.variables[event.variable].type = type;
    emit(std::move(event), result_.shapes.contains(type) ? operands[1] : 0);
  }

  void stop() {
    for (const std::vector<Memory>* list : {&globals_, &locals_}) {
      for (const auto [variable, pointer, frame] : *list) {
        const Id contents = new_id();
        append_instruction(result_.words, Op::Load, {pointee(pointer), contents, pointer});
        emit({.kind = Event::Peek, .variable = variable, .frame = frame}, contents);
      }
    }
    emit({.kind = Event::Stop, .frame = frame_, .scope = scope_}, 0);
  }

  Id new_id() { return result_.words[3]++; }

  void emit(Event event, Id value) {
    Words operands = {void_, new_id(), printf_, static_cast<Word>(result_.events.size())};
    if (value != 0) operands.push_back(value);
    append_instruction(result_.words, Op::ExtInst, operands);
    result_.events.push_back(std::move(event));
  }

  std::span<const Word> module_;
  bool is_original_;
  WatchedModule result_;
  std::map<Id, SourceInstruction> definitions_;
  std::vector<Memory> globals_;
  Id void_ = 0;
  Id printf_ = 0;
  Id debug_set_ = 0;
  bool has_literals_ = false;

  // Of the function at hand.
  std::vector<Memory> locals_;
  size_t lasting_locals_ = 0;
  size_t blocks_ = 0;
  bool is_entered_ = false;
  Id scope_ = 0;
  Id frame_ = 0;
};

}  // namespace

WatchedModule watch_original(std::span<const Word> module) { return Watcher(module, true).run(); }
WatchedModule watch_optimized(std::span<const Word> module) { return Watcher(module, false).run(); }

}  // namespace hone::generator
