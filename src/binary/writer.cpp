#include "binary/writer.h"

#include "binary/encoder.h"
#include "binary/forward_references.h"
#include "binary/unreachable_targets.h"
#include "ir/function.h"
#include "ir/preamble.h"

namespace hone {
namespace {

class Writer {
 public:
  Writer(Module& module, bool renumber)
      : module_(module),
        encoder_(module, renumber),
        preamble_(module.arena()),
        processes_(module.arena()),
        code_(module.arena()),
        predecessor_order_(module.arena()) {}

  Word bound() const { return encoder_.bound(); }

  void write_sections() {
    size_t expected_instructions = module_.globals.size();
    for (const Function* function : module_.functions()) expected_instructions += function->size();
    code_.reserve((module_.has_locations() ? 24 : 6) * expected_instructions);

    for (const Value value : module_.preamble) encoder_.write(preamble_, value);
    for (const Value value : module_.processes) encoder_.write(processes_, value);
    for (const Value value : module_.globals) {
      if (module_.has_locations()) write_line(module_.locations[module_.location(value)]);
      encoder_.write(code_, value);
    }
    for (const Function* function : module_.functions()) write_function(*function);
    for (const Value value : module_.epilogue) encoder_.write(code_, value);
  }

  std::vector<Word> join() const {
    const std::array sections = {&preamble_, &encoder_.names, &processes_, &encoder_.decorations, &code_};
    size_t size = header_words;
    for (const Vector<Word>* section : sections) size += section->size();
    std::vector<Word> words;
    words.reserve(size);
    words.insert(words.end(), {spirv_magic, module_.version, module_.generator, bound(), 0});
    for (const Vector<Word>* section : sections) words.insert(words.end(), section->begin(), section->end());
    return words;
  }

 private:
  void write(Op op, std::initializer_list<Word> words) {
    std::ranges::copy(words, Encoder::start(code_, op, 1 + words.size()));
  }

  Word id(Value value) { return encoder_.id(module_.resolve(value)); }
  Word id(const Block* block) { return encoder_.id(block->label); }

  void write_function(const Function& function) {
    const Inst& inst = module_[function.declaration()];
    if (module_.has_locations()) write_line(module_.locations[module_.location(function.declaration())]);
    write(Op::Function, {id(inst.type), encoder_.define(function.declaration()), inst.literal(0), id(inst.id(0))});
    for (const Value parameter : function.parameters()) encoder_.write(code_, parameter);
    for (const Block* block : function.blocks()) write_block(function, block);
    write(Op::FunctionEnd, {});
  }

  void write_block(const Function& function, const Block* block) {
    write(Op::Label, {encoder_.define(block->label)});
    const Value terminator = function.terminator(block);
    const bool has_locations = module_.has_locations();
    Value value = function.first(block);
    if (module_.op(value) == Op::Phi) order_predecessors(block);
    for (; module_.op(value) == Op::Phi; value = module_[value].next()) write_phi(block, value);
    for (; value != terminator; value = module_[value].next()) {
      if (has_locations) write_location(value);
      encoder_.write(code_, value);
    }
    // Nothing may come between a merge instruction and its branch.
    if (has_locations) write_location(terminator);
    if (block->is_header()) write_merge(block);
    write_terminator(block, terminator);
    if (has_locations) current_ = {};
  }

  /// As the reader will find them, so that a module which is read and written again stays the same.
  void order_predecessors(const Block* block) {
    predecessor_order_.clear();
    for (uint32_t i = 0; i < block->predecessors.size(); ++i) predecessor_order_.push_back(i);
    std::ranges::sort(predecessor_order_, {}, [&](uint32_t i) { return block->predecessor(i)->index; });
  }

  void write_phi(const Block* block, Value phi) {
    const Inst& inst = module_[phi];
    Word* to = Encoder::start(code_, Op::Phi, 3 + 2 * inst.ids().size());
    *to++ = id(inst.type);
    *to++ = encoder_.define(phi);
    for (const uint32_t i : predecessor_order_) {
      *to++ = id(inst.id(i));
      *to++ = id(block->predecessor(i));
    }
  }

  void write_merge(const Block* header) {
    static constexpr std::array<Word, 1> no_hints = {0};
    const std::span<const Word> hints = header->hints ? module_[header->hints].literals() : no_hints;
    const bool is_loop = header->is_loop();
    Word* to = Encoder::start(code_, is_loop ? Op::LoopMerge : Op::SelectionMerge, (is_loop ? 3 : 2) + hints.size());
    *to++ = id(header->merge);
    if (is_loop) *to++ = id(header->continue_target);
    std::ranges::copy(hints, to);
  }

  void write_terminator(const Block* block, Value terminator) {
    const Inst& inst = module_[terminator];
    if (block->successors.empty()) return encoder_.write(code_, terminator);
    if (inst.op == Op::Branch) return write(Op::Branch, {id(block->successor(0))});

    const bool is_switch = inst.op == Op::Switch;
    const std::span<const Word> literals = inst.literals();
    Word* to = Encoder::start(code_, inst.op, (is_switch ? 3 : 4) + literals.size());
    *to++ = id(inst.id(0));
    *to++ = id(block->if_true());
    if (!is_switch) *to++ = id(block->if_false());
    std::ranges::copy(literals, to);
    if (!is_switch) return;
    const size_t stride = switch_case_words(module_, terminator);
    for (size_t i = stride - 1; i < literals.size(); i += stride) to[i] = id(block->successor(literals[i]));
  }

  void write_location(Value value) {
    const Location& wanted = module_.locations[module_.location(value)];
    write_line(wanted);
    // No extended instruction may come before a variable.
    if (is_variable(module_.op(value))) return;
    if (wanted.scope != current_.scope || wanted.inlined_at != current_.inlined_at) {
      const std::array operands = {wanted.scope, wanted.inlined_at};
      const size_t count = !wanted.scope ? 0 : wanted.inlined_at ? 2 : 1;
      write_debug(wanted.scope ? spv::DebugOp::Scope : spv::DebugOp::NoScope, Ids(operands.data(), count));
    }
    if (wanted.debug_line != current_.debug_line) {
      const bool has_line = bool(wanted.debug_line[0]);
      write_debug(has_line ? spv::DebugOp::Line : spv::DebugOp::NoLine, has_line ? Ids(wanted.debug_line) : Ids());
    }
    current_ = wanted;
  }

  void write_line(const Location& wanted) {
    if (wanted.file == current_.file && wanted.line == current_.line && wanted.column == current_.column) return;
    if (wanted.file) {
      write(Op::Line, {id(wanted.file), wanted.line, wanted.column});
    } else {
      write(Op::NoLine, {});
    }
    current_.file = wanted.file;
    current_.line = wanted.line;
    current_.column = wanted.column;
  }

  void write_debug(spv::DebugOp op, Ids operands) {
    Word* to = Encoder::start(code_, Op::ExtInst, 5 + operands.size());
    *to++ = id(module_.debug_void);
    *to++ = encoder_.fresh_id();
    *to++ = id(module_.debug_import);
    *to++ = static_cast<Word>(op);
    for (const Value operand : operands) *to++ = id(operand);
  }

  Module& module_;
  Encoder encoder_;
  Vector<Word> preamble_;
  Vector<Word> processes_;
  Vector<Word> code_;                   // globals and functions
  Vector<uint32_t> predecessor_order_;  // of the block at hand
  Location current_{};                  // what the instructions written so far have put in force
};

}  // namespace

std::vector<Word> write_module(Module& module, const WriteOptions& options) {
  for (Function* function : module.functions()) add_unreachable_targets(*function);
  if (has_extension(module, forward_references_extension)) choose_extended_opcodes(module);
  for (const bool renumber : {options.compact_ids, true}) {
    Writer writer(module, renumber);
    writer.write_sections();
    if (writer.bound() <= options.max_id_bound) return writer.join();
  }
  throw InputError("the output needs more ids than the limit of " + std::to_string(options.max_id_bound));
}

}  // namespace hone
