// A module's words, split into instructions and indexed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "check/spirv.h"

namespace hone::check {

/// A module is invalid, or is past one of the interpreter's limits.
class CannotRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The position of an instruction in its module. Id operands are rewritten to the position of their definition, so
/// tables by id are as small as the module, whatever its bound. Position 0 holds an OpNop and stands for "none".
using Id = uint32_t;

struct Statement {
  Op op = Op::Nop;  ///< Instructions of GLSL.std.450 and OpenCL.std have opcodes of their own.
  Id type = 0;
  Word result_number = 0;       ///< As the file has it, for messages.
  std::span<const Word> words;  ///< The operands.

  /// A missing operand reads as 0.
  [[nodiscard]] Word operator[](size_t index) const { return index < words.size() ? words[index] : 0; }
  [[nodiscard]] std::span<const Word> from(size_t index) const {
    return index < words.size() ? words.subspan(index) : std::span<const Word>();
  }
};

/// Something that can be run: an entry point, or a function that a library exports.
struct Entry {
  std::string name;
  std::optional<ExecutionModel> model;  ///< None for an export.
  Id function = 0;
  std::span<const Word> interface;
};

struct Linkage {
  std::string name;
  bool imported = false;
};

class Module {
 public:
  /// Throws CannotRun unless the words are well-formed instructions whose ids are all defined.
  explicit Module(std::span<const Word> words);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  [[nodiscard]] Id size() const { return static_cast<Id>(statements_.size()); }
  [[nodiscard]] const Statement& operator[](Id id) const { return statements_[id < size() ? id : 0]; }
  /// Whether an element of some statement's `words` is an id.
  [[nodiscard]] bool is_id(const Word& word) const { return is_id_[static_cast<size_t>(&word - words_.data())]; }

  /// Where the declarations end and the functions begin.
  [[nodiscard]] Id first_function() const { return first_function_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<const Id> execution_modes() const { return execution_modes_; }
  /// Whether this is OpenCL's flavour of SPIR-V.
  [[nodiscard]] bool is_kernel() const { return is_kernel_; }

  static constexpr Word whole = ~Word{0};
  /// The first parameter of a decoration on an id or one of its members, or 0 if it has no parameters.
  [[nodiscard]] std::optional<Word> decoration(Id target, Decoration kind, Word member = whole) const;
  [[nodiscard]] bool has(Id target, Decoration kind, Word member = whole) const {
    return decoration(target, kind, member).has_value();
  }
  [[nodiscard]] bool has_attribute(Id parameter, FunctionParameterAttribute attribute) const;
  [[nodiscard]] std::optional<Linkage> linkage(Id target) const;

  /// As in "OpSDiv %12".
  [[nodiscard]] std::string describe(Id id) const;

 private:
  struct Annotation {
    Id target;
    Word member;
    Decoration kind;
    std::span<const Word> parameters;
  };
  class Linker;

  void split();
  void collect_annotations();
  void collect_entries();
  [[nodiscard]] std::span<const Annotation> annotations(Id target, Decoration kind, Word member) const;

  std::vector<Word> words_;
  std::vector<bool> is_id_;
  std::vector<Statement> statements_;
  std::vector<Annotation> annotations_;  // sorted
  std::vector<bool> annotated_;
  std::vector<Entry> entries_;
  std::vector<Id> execution_modes_;
  Id first_function_ = 0;
  bool is_kernel_ = false;
};

}  // namespace hone::check
