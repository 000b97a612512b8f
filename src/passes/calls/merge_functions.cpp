// Keeps one of several functions that differ only in their names and debug information.
//
//   f(x) { return x * x; }  g(y) { return y * y; }  f(a) + g(b)    =>    f(x) { return x * x; }  f(a) + f(b)
//
// Each call stays where it is, and SPIR-V tells the executions of an instruction apart by the calls that lead to them.
// So derivatives, barriers and subgroup operations see the same invocations as before. Callees go first, since their
// merging can make their callers equal. A function whose identity can show stays: an entry point, an export, or one
// whose address is taken.
#include "analysis/cache.h"
#include "analysis/call_graph.h"
#include "ir/value_map.h"
#include "passes/passes.h"

namespace hone {
namespace {

class FunctionMerger {
 public:
  explicit FunctionMerger(Module& module)
      : module_(module), positions_(module), survivors_(module), text_(module.arena()), seen_(module.arena(), 0) {}

  void run() {
    const CallGraph graph(module_);
    Vector<Function*> duplicates(module_.arena());
    for (Function* function : graph.callees_first()) {
      const CallGraph::Node& node = graph[*function];
      if (!node.is_open && !node.is_entry_point && function->has_body() && is_duplicate(*function))
        duplicates.push_back(function);
    }
    if (duplicates.empty()) return;
    for (Function* function : module_.functions()) redirect_calls(*function);
    for (Function* function : duplicates) {
      drop_analyses(*function);
      module_.erase_function(*function);
      note_fired(module_, Transformation::MergeFunctions);
    }
  }

 private:
  /// A function, and where `text_` spells it out.
  struct Spelling {
    Value function;
    uint32_t start;
    uint32_t end;

    explicit operator bool() const { return bool(function); }
  };

  bool is_duplicate(const Function& function) {
    const uint32_t start = text_.size();
    spell(function);
    const Spelling own{function.declaration(), start, text_.size()};
    uint64_t hash = 0;
    for (const Word word : text_of(own)) hash = mix_hash(hash, word);
    Spelling& first = seen_.find(hash, [&](Spelling other) { return same_operands(text_of(other), text_of(own)); });
    if (!first) {
      first = own;
      return false;
    }
    survivors_.set(own.function, first.function);
    text_.truncate(start);
    return true;
  }

  std::span<const Word> text_of(Spelling spelling) const {
    return {text_.data() + spelling.start, spelling.end - spelling.start};
  }

  template <class Visit>
  void for_each_instruction(const Function& function, const Block* block, Visit visit) const {
    if (block == function.entry()) std::ranges::for_each(function.parameters(), visit);
    visit(block->label);
    for (const Value value : function.instructions(block)) {
      if (!is_debug(module_.op(value))) visit(value);
    }
  }

  /// Appends words that are the same for two functions only if they do the same.
  void spell(const Function& function) {
    uint32_t count = 0;
    for (const Block* block : function.blocks())
      for_each_instruction(function, block, [&](Value value) { positions_.set(value, ++count); });

    const Inst& declaration = module_[function.declaration()];
    text_.append(std::array{declaration.type.index, declaration.id(0).index, declaration.literal(0)});
    spell_decorations(function.declaration());
    for (const Block* block : function.blocks()) {
      spell_edges(block);
      for_each_instruction(function, block, [&](Value value) {
        spell(module_[value]);
        spell_decorations(value);
      });
    }
  }

  void spell(const Inst& inst) {
    const std::span<const Word> literals = inst.literals();
    text_.append(std::array{Word(inst.op), inst.type.index, Word(inst.ids().size()), Word(literals.size())});
    for (const Value operand : module_.operands(inst)) {
      const Value global = survivors_[operand] ? survivors_[operand] : operand;
      text_.push_back(positions_[operand] != 0 ? 2 * positions_[operand] + 1 : 2 * global.index);
    }
    text_.append(literals);
  }

  void spell_decorations(Value object) {
    text_.push_back((module_[object].flags - Flags{Flag::Annotated}).bits());
    module_.for_each_annotation(object, [&](Value annotation) {
      if (module_.op(annotation) != Op::Name) spell(module_[annotation]);
    });
  }

  void spell_edges(const Block* block) {
    const auto number = [](const Block* other) { return other ? other->index + 1 : 0; };
    text_.append(std::array{Word(Op::Label), Word(block->header), number(block->merge), number(block->continue_target),
                            block->predecessors.size(), block->successors.size()});
    for (const Edge edge : block->predecessors) text_.push_back(number(edge.block));
    for (const Edge edge : block->successors) text_.push_back(number(edge.block));
    spell(module_[block->hints]);
  }

  void redirect_calls(Function& caller) {
    for_each_call(caller, [&](Value call) {
      if (const Value survivor = survivors_[module_[call].id(0)]) caller.set_operand(call, 0, survivor);
    });
  }

  Module& module_;
  ValueMap<uint32_t> positions_;  // of each value in its function, from 1
  ValueMap<Value> survivors_;     // for the declaration of each duplicate
  Vector<Word> text_;
  HashTable<Spelling> seen_;
};

}  // namespace

void merge_functions(Module& module) {
  // A choice within a parameter must stay in one buffer over all calls, and two twins may each be given their own.
  if (module.confines_variable_pointers()) return;
  if (module.functions().size() > 2) FunctionMerger(module).run();
}

}  // namespace hone
