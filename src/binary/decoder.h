// Steps through the instructions of the input, and turns the one at hand into a record. It knows the grammar and
// the ids, but not where in a module an instruction belongs.
#pragma once

#include <string>

#include "binary/id_table.h"
#include "binary/plain_forms.h"
#include "ir/module.h"

namespace hone {

class Decoder {
 public:
  /// The header must have been checked.
  Decoder(std::span<const Word> words, Module& module);

  Module& module() const { return module_; }
  bool at_end() const { return next_ == end_; }

  /// Moves to the next instruction. An instruction of a known extended set gets its flattened or internal opcode.
  Op advance() {
    start_ = next_;
    const Word count = *start_ >> 16;
    const std::optional<Op> core = core_op(*start_ & 0xFFFF);
    if (count == 0 || count > static_cast<size_t>(end_ - start_) || !core) fail_framing();
    next_ = start_ + count;
    op_ = *core;
    const OpInfo& about = info(op_);
    if (count < 1U + about.has_type + about.has_result + about.required) fail("an operand is missing");
    operands_ = start_ + 1 + about.has_type + about.has_result;
    if (op_ == Op::ExtInst || op_ == Op::ExtInstWithForwardRefsKHR) identify_extended();
    return op_;
  }

  Op op() const { return op_; }
  /// The operands that have not been skipped, after the result type and id.
  std::span<const Word> operands() const { return {operands_, next_}; }
  Word result_id() const { return start_[1 + info(op_).has_type]; }
  Type result_type() {
    const IdEntry& entry = ids_.peek(start_[1]);
    return entry.is_type ? entry.value : unusual_result_type();
  }

  /// The record of the instruction at hand, with its result defined.
  Value decode();

  bool is_before_plain_instruction() const { return plain_form_at(next_) != nullptr; }
  /// Decodes instructions for as long as they have a `PlainForm`, and gives each to `take`.
  template <class Take>
  HONE_ALWAYS_INLINE void decode_plain_run(Take take) {
    const Word* start = next_;
    while (const PlainForm* const found = plain_form_at(start)) {
      const size_t count = *start >> 16;
      const PlainForm& form = *found;
      start_ = start;
      op_ = form.op;
      if (form.op == Op::Store) {
        take(decode_ids_first(Op::Store, {}, {start + 1, 2}, 2));
      } else {
        const Value value = decode_ids_first(form.op, result_type(), {start + 3, count - 3},
                                             std::min<size_t>(count - 3, form.most_ids));
        take(define(value, start[2], IdState::Value));
      }
      start += count;
    }
    next_ = start;
  }

  /// The record of the instruction at hand, less its first `skipped` operands, which are one word each.
  Value decode_by_layout(Type type, size_t skipped);

  /// The value that `id` names as the id operand at `position` of the instruction at hand.
  Value use(Word id, size_t position) {
    const IdEntry& entry = ids_.peek(id);
    if (entry.state != IdState::Value || entry.home < first_home_) return unusual_use(id, position);
    crosses_blocks_ |= entry.home - first_home_ - 1 < blocks_between_;
    return entry.value;
  }

  /// Makes `value` the result of the instruction at hand. If that was used ahead, returns the record that stood for it.
  Value define(Value value, IdState state = IdState::Value) { return define(value, result_id(), state); }

  /// Gives the result id at hand a meaning without a record of its own. Its names and decorations are dropped.
  void define_without_record(IdState state);
  /// Lets the result id at hand, which is defined, name an equal global instead.
  void rebind(Value global);

  IdEntry& entry(Word id) {
    IdEntry* const found = ids_.find_dense(id);
    return found && id != 0 ? *found : unusual_entry(id);
  }
  IdTable& ids() { return ids_; }

  // Scopes. Each block has a serial number, which tells in one comparison whether an id is in reach.
  void open_function();
  void open_block() {
    blocks_between_ = home_ - first_home_;
    defining_home_ = ++home_;
  }
  void close_function();
  bool is_in_reach(const IdEntry& entry) const { return entry.home >= first_home_; }
  /// Whether a value was used outside its block, other than one of the entry block.
  bool crosses_blocks() const { return crosses_blocks_; }

  /// Where the instruction at hand starts, for coming back to it.
  const Word* position() const { return start_; }
  void seek(const Word* position) { next_ = position; }
  void rewind() { next_ = begin_ + header_words; }
  const Word* next_position() const { return next_; }

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail(const char* cause) const;
  [[noreturn]] void fail_id(Word id, const char* cause) const;
  [[noreturn]] void give_up(const std::string& cause) const;

 private:
  class Cursor;

  HONE_ALWAYS_INLINE const PlainForm* plain_form_at(const Word* start) const {
    if (start == end_ || (*start & 0xFFFF) >= plain_forms_.size()) return nullptr;
    const size_t count = *start >> 16;
    const PlainForm& form = plain_forms_[*start & 0xFFFF];
    return form.fits(count) && count <= static_cast<size_t>(end_ - start) ? &form : nullptr;
  }

  HONE_ALWAYS_INLINE Value decode_ids_first(Op op, Type type, std::span<const Word> words, size_t id_count) {
    const Value value = module_.allocate(op, type, id_count, words.size() - id_count);
    Value* const operands = module_.operands_to_fill(value);
    for (size_t i = 0; i < id_count; ++i) operands[i] = use(words[i], i);
    for (size_t i = id_count; i < words.size(); ++i) operands[i] = {words[i]};
    return value;
  }

  HONE_ALWAYS_INLINE Value define(Value value, Word id, IdState state) {
    IdEntry* const entry = ids_.find_dense(id);
    if (!entry || id == 0 || entry->state != IdState::Unseen) return unusual_define(value, state);
    bind(*entry, id, value, state);
    return value;
  }

  HONE_ALWAYS_INLINE void bind(IdEntry& entry, Word id, Value value, IdState state) {
    module_.set_flags(value, entry.flags);
    if (entry.annotations) module_.set_annotations(value, std::exchange(entry.annotations, {}));
    module_.set_source_id(value, id);
    entry.value = value;
    entry.home = state == IdState::Function ? IdEntry::everywhere : defining_home_;
    entry.state = state;
  }

  [[noreturn]] void fail_framing();
  std::string place() const;
  void identify_extended();
  IdEntry& unusual_entry(Word id);
  Type unusual_result_type();
  Value unusual_use(Word id, size_t position);
  Value unusual_define(Value value, IdState state);
  bool may_use_ahead() const;
  bool may_name_function(size_t position) const;
  bool is_plain_function_use(size_t position) const;

  Module& module_;
  const Word* begin_;
  const Word* end_;
  Word bound_;
  IdTable ids_;
  const PlainForms& plain_forms_ = plain_forms();

  const Word* start_ = nullptr;
  const Word* operands_ = nullptr;
  const Word* next_;
  Op op_ = Op::Nop;
  ExtendedSet set_ = ExtendedSet::Unknown;  // of the last OpExtInst
  Word set_id_ = 0;

  uint32_t home_ = 0;
  uint32_t first_home_ = 1;      // the lowest serial number in reach
  uint32_t blocks_between_ = 0;  // how many lie between the entry block and the one at hand
  uint32_t defining_home_ = IdEntry::everywhere;
  bool in_function_ = false;
  bool crosses_blocks_ = false;

  Vector<Value> id_operands_;
  Vector<Word> literal_operands_;
};

}  // namespace hone
