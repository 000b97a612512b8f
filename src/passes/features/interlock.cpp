// Makes a fragment shader begin and end its interlock exactly once, in that order, in the entry point.
//
//   for (...) { begin; a; end; }    =>    begin; for (...) { a; } end;
//
// HLSL front ends wrap each access of a rasterizer-ordered view in a pair of its own. The new section takes in all
// that lay in one before. It is bounded by two sets of points, from which no path leads out: those after the begin,
// and among them those after the end. Every path crosses into each set once, and the instructions go where it does.
#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "ir/preamble.h"
#include "ir/walks.h"
#include "passes/features/conversions.h"
#include "passes/features/stage_functions.h"

namespace hone {
namespace {

constexpr Op begin_interlock = Op::BeginInvocationInterlockEXT;
constexpr Op end_interlock = Op::EndInvocationInterlockEXT;

bool is_interlock(Op op) { return op == begin_interlock || op == end_interlock; }

/// How many of its two instructions an invocation has executed.
enum class Phase : uint8_t { Before, Inside, After };

/// An invocation that is killed may be in any phase: that ends its section too.
bool is_interlock_in_place(const Function& function) {
  const Module& module = function.module();
  Vector<Phase> at_end(function.arena(), function.blocks().size());
  const auto at_start = [&](const Block* block) {
    for (const Edge edge : block->predecessors) {
      if (!is_back_edge(edge.block, block)) return at_end[edge.block->index];
    }
    return Phase::Before;
  };
  for (const Block* block : function.blocks()) {
    Phase phase = at_start(block);
    for (const Value value : function.instructions(block)) {
      const Op op = module.op(value);
      if (op == begin_interlock && std::exchange(phase, Phase::Inside) != Phase::Before) return false;
      if (op == end_interlock && std::exchange(phase, Phase::After) != Phase::Inside) return false;
      if (is_return(op) && phase != Phase::After) return false;
    }
    at_end[block->index] = phase;
  }
  return std::ranges::all_of(function.blocks(), [&](const Block* block) {
    const Phase phase = at_start(block);
    return std::ranges::all_of(block->predecessors, [&](Edge edge) { return at_end[edge.block->index] == phase; });
  });
}

class InterlockPlacer {
 public:
  explicit InterlockPlacer(Function& function)
      : function_(function),
        module_(function.module()),
        editor_(function),
        states_(function.arena(), function.blocks().size()),
        pending_(function.arena()) {}

  void run() {
    Vector<Block*> blocks(function_.arena());
    blocks.assign(function_.blocks());
    for (const Block* block : blocks) survey(block);
    close_open_exits();
    find_points_before_the_end();
    find_points_after_the_begin();
    for (const Block* block : blocks) place_within(block);
    for (Block* block : blocks) {
      for (size_t i = 0; i < block->successors.size(); ++i) place_on_edge(block, block->successors[i]);
    }
    for (const Value value : old_) function_.erase(value);
    editor_.finish();
  }

 private:
  struct Point {
    bool has_begun = false;
    bool has_ended = true;
  };

  struct State {
    Value first{};  // of the old instructions
    Value last{};
    Point start;
    Point end;
  };

  State& state(const Block* block) { return states_[block->index]; }

  void survey(const Block* block) {
    for (const Value value : function_.instructions(block)) {
      if (is_interlock(module_.op(value))) note_old(block, value);
    }
  }

  void note_old(const Block* block, Value value) {
    if (!state(block).first) state(block).first = value;
    state(block).last = value;
    old_.push_back(value);
  }

  /// A section that is never ended lasts for as long as the invocation.
  void close_open_exits() {
    Vector<bool> is_open(function_.arena(), states_.size());
    const auto open = [&](const Block* block) {
      if (!std::exchange(is_open[block->index], true)) pending_.push_back(block);
    };
    for (const Block* block : function_.blocks()) {
      if (module_.op(state(block).last) == begin_interlock) open(block);
    }
    while (!pending_.empty()) {
      const Block* const block = pending_.pop_back();
      if (block->successors.empty()) note_old(block, emit(end_interlock, function_.terminator(block)));
      for (const Edge edge : block->successors) {
        if (!state(edge.block).last) open(edge.block);
      }
    }
  }

  /// Where an edge has no room for an instruction, such as a conditional break, the section grows past it.
  static bool has_room(const Block* from, const Block* to) {
    return from->successors.size() == 1 || to->predecessors.size() == 1 ||
           (from->header == Header::Selection && from->merge == to);
  }

  void find_points_before_the_end() {
    const auto include = [&](const Block* block) {
      if (std::exchange(state(block).start.has_ended, false)) pending_.push_back(block);
    };
    for (const Block* block : function_.blocks()) {
      if (state(block).first) include(block);
    }
    while (!pending_.empty()) {
      for (const Edge in : pending_.pop_back()->predecessors) {
        if (!std::exchange(state(in.block).end.has_ended, false)) continue;
        include(in.block);
        for (const Edge out : in.block->successors) {
          if (!has_room(in.block, out.block)) include(out.block);
        }
      }
    }
  }

  void find_points_after_the_begin() {
    const auto include_end = [&](const Block* block) {
      if (!std::exchange(state(block).end.has_begun, true)) pending_.push_back(block);
    };
    const auto include_start = [&](const Block* block) {
      if (std::exchange(state(block).start.has_begun, true)) return;
      include_end(block);
      for (const Edge in : block->predecessors) {
        if (!has_room(in.block, block)) include_end(in.block);
      }
    };
    for (const Block* block : function_.blocks()) {
      if (state(block).start.has_ended) include_start(block);
      if (state(block).first || state(block).end.has_ended) include_end(block);
    }
    while (!pending_.empty()) {
      for (const Edge out : pending_.pop_back()->successors) include_start(out.block);
    }
  }

  void place_within(const Block* block) {
    const State& here = state(block);
    if (here.first) {
      cross(here.start, here.end, here.first, here.last);
    } else {
      const Value position = here.end.has_ended ? function_.body(block) : function_.terminator(block);
      cross(here.start, here.end, position, position);
    }
  }

  void place_on_edge(Block* from, Edge edge) {
    const Point before = state(from).end;
    const Point after = state(edge.block).start;
    if (before.has_begun == after.has_begun && before.has_ended == after.has_ended) return;
    const Value position = edge.block->predecessors.size() == 1 ? function_.body(edge.block)
                           : from->successors.size() == 1       ? function_.terminator(from)
                                                                : function_.terminator(split(from, edge));
    cross(before, after, position, position);
  }

  Block* split(const Block* from, Edge edge) {
    Block* const middle = editor_.add_block();
    const Value branch = module_.create(Op::Branch, {});
    module_.set_location(branch, module_.location(function_.terminator(from)));
    function_.append(middle, branch);
    const uint32_t arrival = editor_.add_edge(middle, edge.block);
    for (const Value phi : function_.phis(edge.block)) {
      function_.set_operand(phi, arrival, module_.operand(phi, edge.position));
    }
    editor_.divert(edge.block, edge.position, middle, {});
    return middle;
  }

  void cross(Point before, Point after, Value begin_position, Value end_position) {
    if (before.has_begun != after.has_begun) emit(begin_interlock, begin_position);
    if (before.has_ended != after.has_ended) emit(end_interlock, end_position);
  }

  Value emit(Op op, Value position) { return Builder::before(function_, position).emit(op, {}, {}); }

  Function& function_;
  Module& module_;
  FlowEditor editor_;
  Vector<State> states_;
  Vector<const Block*> pending_;
  Vector<Value> old_{function_.arena()};
};

/// What a function executes, itself or through its calls.
struct InterlockUse {
  bool begins = false;
  bool ends = false;
};

/// Takes the instructions out of a callee. In an entry point, puts those of each callee around its call.
InterlockUse lift_interlock(Function& function, bool is_entry_point, const Vector<InterlockUse>& uses) {
  const Module& module = function.module();
  InterlockUse total;
  for_each_instruction(function, [&](Value value) {
    const Op op = module.op(value);
    const bool is_call = op == Op::FunctionCall;
    const InterlockUse use =
        is_call ? uses[callee(module, value).number()] : InterlockUse{op == begin_interlock, op == end_interlock};
    total = {total.begins || use.begins, total.ends || use.ends};
    if (!is_entry_point) {
      if (is_interlock(op)) function.erase(value);
    } else if (is_call) {
      if (use.begins) Builder::before(function, value).emit(begin_interlock, {}, {});
      if (use.ends) Builder::before(function, module[value].next()).emit(end_interlock, {}, {});
    }
  });
  return total;
}

bool declares_interlock(const Module& module) {
  using enum spv::Capability;
  return has_capability(module, FragmentShaderPixelInterlockEXT) ||
         has_capability(module, FragmentShaderSampleInterlockEXT) ||
         has_capability(module, FragmentShaderShadingRateInterlockEXT);
}

}  // namespace

void place_invocation_interlock(Module& module, const Request& /*request*/) {
  if (!declares_interlock(module)) return;
  const Vector<Function*> functions = functions_of_stage(module, spv::ExecutionModel::Fragment);
  if (functions.empty()) return;
  const CallGraph graph(module);
  Vector<InterlockUse> uses(module.arena(), module.functions().back()->number() + 1);
  for (Function* function : reversed(functions)) {
    const bool is_entry_point = graph[*function].is_entry_point;
    const InterlockUse use = uses[function->number()] = lift_interlock(*function, is_entry_point, uses);
    if (is_entry_point && (use.begins || use.ends) && !is_interlock_in_place(*function))
      InterlockPlacer(*function).run();
  }
}

}  // namespace hone
