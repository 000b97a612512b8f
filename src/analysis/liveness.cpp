// Each value is traced on its own, from its uses back to its definition. That needs no fixed point, works for any
// graph, and visits only the blocks where the value is live.
#include "analysis/liveness.h"

#include "ir/effects.h"
#include "ir/speculation.h"
#include "ir/value_map.h"

namespace hone {

class Liveness::Tracer {
 public:
  Tracer(const Function& function, Liveness& result)
      : function_(function),
        module_(function.module()),
        result_(result),
        definitions_(function.arena()),
        reads_(function.arena(), 1),
        last_read_(module_),
        live_until_(function.arena(), function.blocks().size()),
        reached_(function.arena()) {}

  void run() {
    for (const Value parameter : function_.parameters()) definitions_.push_back({parameter, 1});
    for (const Block* block : function_.blocks()) number(block);
    result_.entry_points_.push_back(next_point_);
    std::ranges::sort(definitions_, {}, [](Definition definition) { return definition.value.index; });
    for (const Definition definition : definitions_) trace(definition);
  }

 private:
  struct Definition {
    Value value;
    uint32_t point;
  };

  struct Read {
    const Block* block;
    uint32_t instruction;
    uint32_t previous;  // of the same value; the list ends at index 0
  };

  void number(const Block* block) {
    result_.entry_points_.push_back(next_point_++);
    const uint32_t phi_point = next_point_++;
    for (const Value value : function_.instructions(block)) {
      const Inst& inst = module_[value];
      if (inst.op == Op::Phi) {
        definitions_.push_back({value, phi_point});
      } else if (!is_debug(inst.op)) {
        const uint32_t point = next_point_++;
        for (const Value operand : module_.operands(inst)) note_read(operand, block, point);
        if (inst.type && module_.op(inst.type) != Op::TypeVoid) definitions_.push_back({value, point});
      }
    }
    for (const Edge edge : block->successors) {
      for (const Value phi : function_.phis(edge.block))
        note_read(module_.operand(phi, edge.position), block, next_point_ - 1);
    }
  }

  void note_read(Value value, const Block* block, uint32_t instruction) {
    if (!module_.block(value)) return;
    reads_.push_back({block, instruction, last_read_[value]});
    last_read_.set(value, reads_.size() - 1);
  }

  void reach(const Block* block, uint32_t until) {
    uint32_t& known = live_until_[block->index];
    if (known == 0) reached_.push_back(block);
    known = std::max(known, until);
  }

  void trace(Definition definition) {
    const Block* const home = module_.block(definition.value);
    reached_.clear();
    reach(home, definition.point + 1);
    for (uint32_t at = last_read_[definition.value]; at != 0; at = reads_[at].previous)
      reach(reads_[at].block, reads_[at].instruction);
    for (uint32_t i = 1; i < reached_.size(); ++i) {
      for (const Edge edge : reached_[i]->predecessors) reach(edge.block, result_.exit_point(edge.block) + 1);
    }

    std::ranges::sort(reached_, {}, &Block::index);
    Vector<Segment>& segments = result_.segments_;
    const uint32_t first = segments.size();
    for (const Block* block : reached_) {
      const uint32_t from = block == home ? definition.point : result_.entry_point(block);
      if (segments.size() == first || segments.back().to != from) segments.push_back({from, from});
      segments.back().to = std::exchange(live_until_[block->index], 0);
    }
    result_.lives_.push_back({definition.value, first, segments.size() - first});
  }

  const Function& function_;
  Module& module_;
  Liveness& result_;
  uint32_t next_point_ = 0;
  Vector<Definition> definitions_;
  Vector<Read> reads_;
  ValueMap<uint32_t> last_read_;
  // Of the value at hand.
  Vector<uint32_t> live_until_;  // by block; zero where it is not live
  Vector<const Block*> reached_;
};

Liveness::Liveness(const Function& function, const Dominance& /*dominance*/, const Constructs& /*constructs*/)
    : arena_(function.arena()), entry_points_(arena_), lives_(arena_), segments_(arena_) {
  Tracer(function, *this).run();
  find_peak(function.module());
}

void Liveness::find_peak(const Module& module) {
  Vector<uint32_t> changes(arena_, entry_points_.back() + 1);
  for (const Life& life : lives_) {
    const unsigned scalars = scalar_count(module, module.type(life.value));
    for (uint32_t i = 0; i < life.segment_count; ++i) {
      changes[segments_[life.first_segment + i].from] += scalars;
      changes[segments_[life.first_segment + i].to] -= scalars;
    }
  }
  uint32_t live = 0;
  for (const uint32_t change : changes) peak_scalars_ = std::max(peak_scalars_, live += change);
}

std::span<const Liveness::Segment> Liveness::segments(Value value) const {
  const Life* const life = std::ranges::lower_bound(lives_, value.index, {}, [](Life at) { return at.value.index; });
  if (life == lives_.end() || life->value != value) return {};
  return {&segments_[life->first_segment], life->segment_count};
}

}  // namespace hone
