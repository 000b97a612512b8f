// The calls that Vulkan forbids. Most can only be inlined, whatever the callee's hint says.
//
//   f(&s.texture);      =>      <f's blocks, with s.texture for its parameter>
//
// This file only chooses them, and inlining keeps the meaning.
#include "analysis/call_graph.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/calls/call_sites.h"
#include "passes/calls/inliner.h"
#include "passes/interface/stage_interface.h"
#include "passes/legalize/buffer_choices.h"
#include "passes/legalize/conversions.h"
#include "passes/legalize/legalize.h"

namespace hone {
namespace {

/// A function's own variable is apart from its other variables, and from all that its callers pass.
bool are_apart(const Module& module, Value one_root, Value other_root) {
  const auto excludes = [](Op a, Op b) {
    return a == Op::Variable && (b == Op::Variable || b == Op::FunctionParameter);
  };
  return excludes(module.op(one_root), module.op(other_root)) || excludes(module.op(other_root), module.op(one_root));
}

/// `a` points into a local, and `b` is any argument.
bool may_chains_overlap(const Module& module, Value a, Value b) {
  if (!is_pointer_to(module, module.type(b), spv::StorageClass::Function)) return false;
  if (root_pointer(module, a) != root_pointer(module, b))
    return !are_apart(module, root_pointer(module, a), root_pointer(module, b));
  if (!is_access_chain(module.op(a)) || !is_access_chain(module.op(b))) return true;
  const std::span<const Value> first = module.operands(a);
  const std::span<const Value> second = module.operands(b);
  for (size_t i = 1; first[0] == second[0] && i < std::min(first.size(), second.size()); ++i) {
    const std::optional<uint64_t> one = integer_value(module, first[i]);
    const std::optional<uint64_t> other = integer_value(module, second[i]);
    if (one && other && *one != *other) return false;
  }
  return true;
}

/// A callee sees a local only through its arguments.
bool can_pass_copy(const Module& module, Value call, size_t position) {
  const std::span<const Value> operands = module.operands(call);
  const Value argument = operands[position];
  const Type type = module.type(argument);
  if (!is_pointer_to(module, type, spv::StorageClass::Function) || !can_phi(module, pointee(module, type)))
    return false;
  const Inst& root = module[root_pointer(module, argument)];
  if ((root.op != Op::Variable && root.op != Op::FunctionParameter) || root.has(Flag::Volatile)) return false;
  for (size_t i = 1; i < operands.size(); ++i) {
    if (i != position && may_chains_overlap(module, argument, operands[i])) return false;
  }
  return true;
}

bool needs_inlining_for_chains(const Module& module, Value call) {
  const std::span<const Value> operands = module.operands(call);
  for (size_t i = 1; i < operands.size(); ++i) {
    if (is_illegal_argument(module, operands[i]) && !can_pass_copy(module, call, i)) return true;
  }
  return false;
}

/// Whether an instruction takes an operand that Vulkan wants to be a constant or an input, and that is not yet.
bool needs_origin(const Module& module, Value value) {
  if (wanted_constant_offset(module, value)) return true;
  return is_interpolation(module.op(value)) &&
         !is_pointer_to(module, module.type(module.operand(value, 0)), spv::StorageClass::Input);
}

class IllegalCalls {
 public:
  /// Each includes those before it.
  enum class Reason : uint8_t { StorageClasses, References, AllThatInliningHelps };

  IllegalCalls(Module& module, Reason reason)
      : module_(module),
        graph_(module),
        types_(module),
        buffer_choices_(module),
        for_references_(reason >= Reason::References),
        for_all_(reason == Reason::AllThatInliningHelps),
        is_doomed_(module),
        needs_entry_point_(module),
        doomed_(module.arena()) {}

  std::span<Function* const> find() {
    if (for_references_) std::ranges::for_each(graph_.callees_first(), [&](Function* each) { check_body(*each); });
    // Callers first: inlining hands the arguments of one call on to the next.
    for (const Function* caller : reversed(graph_.callees_first())) {
      const bool is_inlined = is_doomed_.contains(caller->declaration());
      for_each_call(*caller, [&](Value call) { check_call(call, is_inlined); });
    }
    return doomed_;
  }

 private:
  void doom(Function& function) {
    if (is_doomed_.insert(function.declaration())) doomed_.push_back(&function);
  }

  bool is_plain_pointer(Type type) { return pointee(module_, type) && !types_.is_holder(type); }

  /// A Private variable can become a local only in an entry point.
  void check_body(Function& function) {
    const auto is_illegal = [&](Value parameter) {
      if (buffer_choices_.involves(parameter)) return true;
      return types_.has_reference(module_.type(parameter)) && !is_plain_pointer(module_.type(parameter));
    };
    const auto is_static = [&](Value operand) {
      const Inst& inst = module_[operand];
      if (inst.op == Op::Function) return needs_entry_point_.contains(operand);
      return inst.op == Op::Variable && !module_.block(operand) &&
             (types_.is_holder(inst.type) || buffer_choices_.involves(operand));
    };
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        if (is_debug(module_.op(value))) continue;
        if (std::ranges::any_of(module_.operands(value), is_static) || (for_all_ && needs_origin(module_, value)))
          needs_entry_point_.insert(function.declaration());
      }
    }
    if (needs_entry_point_.contains(function.declaration()) || std::ranges::any_of(function.parameters(), is_illegal) ||
        types_.has_reference(module_.type(function.declaration())) || buffer_choices_.involves(function.declaration()))
      doom(function);
  }

  void check_call(Value call, bool is_inlined) {
    Function& target = callee(module_, call);
    const auto is_handed_on = [&](Value argument) {
      if (!module_[module_.type(argument)].has(Flag::Opaque)) return false;
      if (for_all_ && is_illegal_argument(module_, argument)) return true;
      const Op root = module_.op(root_pointer(module_, argument));
      if (root == Op::FunctionParameter) return is_inlined;
      return for_references_ && !is_variable(root) && types_.is_reference(module_.type(argument));
    };
    const bool is_forbidden =
        for_references_ && (needs_inlining_for_chains(module_, call) || passes_forbidden_class(module_, call));
    if (!call_fits(module_, call, target) || is_forbidden ||
        std::ranges::any_of(module_.operands(call).subspan(1), is_handed_on))
      doom(target);
  }

  Module& module_;
  CallGraph graph_;
  ReferenceTypes types_;
  BufferChoices buffer_choices_;
  bool for_references_;
  bool for_all_;
  ValueSet is_doomed_;
  ValueSet needs_entry_point_;
  Vector<Function*> doomed_;
};

}  // namespace

bool is_illegal_argument(const Module& module, Value argument) {
  const Type type = module.type(argument);
  if (!is_access_chain(module.op(argument)) || !module[type].has(Flag::Opaque)) return false;
  const auto is_in = [&](spv::StorageClass storage) { return is_pointer_to(module, type, storage); };
  return !is_in(spv::StorageClass::UniformConstant) &&
         !(is_in(spv::StorageClass::StorageBuffer) && module.has(Feature::VariableBufferPointers)) &&
         !(is_in(spv::StorageClass::Workgroup) && module.has(Feature::VariableWorkgroupPointers));
}

bool passes_forbidden_class(const Module& module, Value call) {
  return std::ranges::any_of(module.operands(call).subspan(1), [&](Value argument) {
    using enum spv::StorageClass;
    const Type type = module.type(argument);
    if (!pointee(module, type) || !module[type].has(Flag::Opaque)) return false;
    switch (module[type].literal_as<spv::StorageClass>(0)) {
      case UniformConstant:
      case Function:
      case Private:
      case Workgroup:
      case AtomicCounter:
      case TileImageEXT:
      case ShaderRecordBufferKHR: return false;
      case StorageBuffer: return !module.has(Feature::VariableBufferPointers);
      default: return true;
    }
  });
}

void inline_illegal_calls(Module& module, bool for_references) {
  // What a chain passes as a Function pointer shows its true class only once that is put right.
  const auto retype_all = [&] {
    for (Function* function : module.functions()) retype_pointers(*function);
  };
  retype_all();
  IllegalCalls calls(module, for_references ? IllegalCalls::Reason::References : IllegalCalls::Reason::StorageClasses);
  const std::span<Function* const> doomed = calls.find();
  if (doomed.empty()) return;
  inline_insistently(module, doomed);
  retype_all();
}

Vector<Function*> find_illegal_callees(Module& module) {
  Vector<Function*> found(module.arena());
  if (module.has(Feature::Structured) && module.functions().size() > 1)
    found.append(IllegalCalls(module, IllegalCalls::Reason::AllThatInliningHelps).find());
  return found;
}

//   f(&a[i])    =>    t = a[i];  f(&t);  a[i] = t;
void copy_chain_arguments(Function& function) {
  Module& module = function.module();
  for_each_call(function, [&](Value call) {
    for (size_t i = 1; i < module[call].ids().size(); ++i) {
      const Value argument = module.operand(call, i);
      if (!is_illegal_argument(module, argument) || !can_pass_copy(module, call, i)) continue;
      const Value copy = add_variable(function, pointee(module, module.type(argument)));
      Builder before = Builder::before(function, call);
      before.store(copy, before.load(argument));
      Builder after = Builder::before(function, module[call].next());
      after.store(argument, after.load(copy));
      function.set_operand(call, i, copy);
    }
  });
}

void fix_storage_class(Module& module, const Request& /*request*/) { inline_illegal_calls(module, false); }

void fix_call_arguments(Module& module, const Request& /*request*/) {
  // Inlining hands a chain on to the calls in the callee, so each round can find more.
  for (size_t rounds = module.functions().size(); rounds > 0; --rounds) {
    Vector<Function*> doomed(module.arena());
    for (const Function* function : module.functions()) {
      for_each_call(*function, [&](Value call) {
        if (needs_inlining_for_chains(module, call)) doomed.push_back(&callee(module, call));
      });
    }
    const size_t count = module.functions().size();
    inline_insistently(module, doomed);
    if (module.functions().size() >= count) break;
  }
  for (Function* function : module.functions()) {
    copy_chain_arguments(*function);
    for_each_call(*function, [&](Value call) {
      for (const Value argument : module.operands(call)) {
        if (is_illegal_argument(module, argument))
          refuse_resource(module, call, "is passed in part to a function that cannot be inlined");
      }
    });
  }
}

}  // namespace hone
