// Turns records into words. It knows the grammar and the ids, but not the order of a module.
#pragma once

#include "ir/module.h"

namespace hone {

class Encoder {
 public:
  /// With `renumber`, ids are given out from 1. Otherwise only what was not read gets a new one.
  Encoder(Module& module, bool renumber);

  Word id(Value value) {
    Word number = module_.source_id(value);
    if (number == 0) module_.set_source_id(value, number = fresh_id());
    return number;
  }
  Word fresh_id() { return bound_++; }
  Word bound() const { return bound_; }

  /// Writes an instruction whose operands are complete: any but a phi, a branch or a function.
  HONE_ALWAYS_INLINE void write(Vector<Word>& out, Value value) {
    const Inst& inst = module_[value];
    const OpInfo& about = info(inst.op);
    const std::span<const Value> ids = inst.ids();
    const std::span<const Word> literals = inst.literals();
    const bool has_ids_first = literals.empty() || ids.size() <= about.leading_ids;
    if (about.group != OpGroup::Core || about.has_type != about.has_result || !has_ids_first)
      return write_any(out, value);
    Word* to = start(out, inst.op, (about.has_type ? 3 : 1) + inst.operand_count());
    if (about.has_type) {
      *to++ = id(inst.type);
      *to++ = define(value);
    }
    for (const Value operand : ids) *to++ = id(module_.resolve(operand));
    for (const Word literal : literals) *to++ = literal;
  }

  /// Opens an instruction of `count` words, and returns where the words after the first go.
  static Word* start(Vector<Word>& out, Op op, size_t count) {
    if (count > max_instruction_words)
      throw Unsupported("the output would have an instruction of more than 65,535 words");
    Word* const words = out.extend(count);
    *words = static_cast<Word>(count) << 16 | info(op).code;
    return words + 1;
  }

  /// Writes the id of a result, and sends its names and decorations to their sections.
  Word define(Value value) {
    if (module_[value].flags.has_any(written_flags)) write_annotations(value);
    return id(value);
  }

  Vector<Word> names;
  Vector<Word> decorations;

 private:
  class Cursor;

  static constexpr Flags written_flags = obligations | permissions | Flags{Flag::Annotated};

  void write_any(Vector<Word>& out, Value value);
  void write_annotations(Value value);
  void write_operands(Word* to, const Inst& inst, size_t skipped);

  Module& module_;
  Word bound_;
};

}  // namespace hone
