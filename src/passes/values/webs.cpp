//   v = phi(a, w);  w = v + construct(x, y);  r = extract(w, 0);      =>      v = phi(extract(a, 0), r);  r = v + x;
//
// Each node gets a copy for each member that is extracted from its web, and then the web has no user left.
#include "passes/values/webs.h"

#include "analysis/demands.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/values/member_search.h"

namespace hone {
namespace {

// A web of structs or arrays may grow by this factor. One of vectors or matrices may not grow at all.
constexpr uint64_t max_web_growth = 32;

class WebSplitter {
 public:
  WebSplitter(Function& function, std::span<const Value> nodes, const Demands* demands)
      : function_(function),
        module_(function.module()),
        demands_(demands),
        number_of_(module_),
        nodes_(function.arena()),
        extracts_(function.arena()),
        copy_of_(module_),
        operands_(function.arena()) {
    for (const Value value : nodes) {
      nodes_.push_back({value, nodes_.size(), false});
      number_of_.set(value, nodes_.size());
    }
  }

  /// Returns how many webs it took apart.
  uint32_t run() {
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) note_uses(value);
    }
    for (uint32_t i = 0; i < nodes_.size(); ++i) nodes_[web_of(i)].is_used_whole |= nodes_[i].is_used_whole;
    for (Extract& extract : extracts_) extract.web = web_of(extract.web);
    extracts_.erase_if([&](const Extract& extract) { return nodes_[extract.web].is_used_whole; });
    if (extracts_.empty()) return 0;
    // A node that one web inserts whole can take the place of an extract that feeds another. It has no copies there.
    for (const WebNode& node : nodes_) {
      if (nodes_[node.leader].is_used_whole) number_of_.set(node.value, 0);
    }
    std::ranges::sort(extracts_, [&](const Extract& a, const Extract& b) {
      return a.web != b.web ? a.web < b.web : is_in_path_order(module_, a.value, b.value);
    });
    Vector<uint32_t> order(module_.arena());
    for (uint32_t i = 0; i < nodes_.size(); ++i) order.push_back(i);
    std::ranges::sort(order, {}, [&](uint32_t i) { return std::pair(nodes_[i].leader, i); });

    uint32_t split = 0;
    Vector<Value> web(module_.arena());
    const uint32_t* next = order.begin();
    for (const Extract* first = extracts_.begin(); first != extracts_.end();) {
      const Extract* const last =
          std::find_if(first, std::as_const(extracts_).end(), [&](const Extract& e) { return e.web != first->web; });
      web.clear();
      for (; next != order.end() && nodes_[*next].leader <= first->web; ++next) {
        if (nodes_[*next].leader == first->web) web.push_back(nodes_[*next].value);
      }
      if (pays(web, {first, last})) {
        take_apart(web, {first, last});
        ++split;
      }
      first = last;
    }
    return split;
  }

 private:
  struct WebNode {
    Value value;
    uint32_t leader;  // on the way to the node that stands for the web
    bool is_used_whole;
  };

  struct Extract {
    uint32_t web;
    Word member;
    Value value;
  };

  uint32_t web_of(uint32_t node) {
    uint32_t root = node;
    while (nodes_[root].leader != root) root = nodes_[root].leader;
    while (node != root) node = std::exchange(nodes_[node].leader, root);
    return root;
  }

  /// Whether a node's members come from the same members of this operand.
  bool carries(const Inst& node, uint32_t position) const {
    if (node.op == Op::CompositeInsert) return position == 1;
    return node.op == Op::Phi || is_vector(module_, module_.type(node.id(position)));
  }

  void note_uses(Value user) {
    const Inst& inst = module_[user];
    if (!number_of_.has_operand_of(module_, inst)) return;
    module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
      const uint32_t number = number_of_[operand];
      if (number == 0 || is_debug(inst.op) || (demands_ && (*demands_)[user] == Demand::Nothing)) return;
      const Type type = module_.type(operand);
      if (inst.op == Op::CompositeExtract && is_part(type, inst.literals(), inst.type)) {
        extracts_.push_back({number - 1, inst.literal(0), user});
      } else if (number_of_[user] != 0 && carries(inst, position)) {
        nodes_[web_of(number - 1)].leader = web_of(number_of_[user] - 1);
      } else {
        nodes_[number - 1].is_used_whole = true;
      }
    });
  }

  bool is_part(Type type, std::span<const Word> path, Type part) const {
    return !path.empty() && type_at(module_, type, path) == part;
  }

  /// Only an invalid module has a node that is not.
  bool is_well_formed(const Inst& node) const {
    if (node.op == Op::CompositeInsert)
      return module_.type(node.id(1)) == node.type && is_part(node.type, node.literals(), module_.type(node.id(0)));
    return node.op != Op::Phi ||
           std::ranges::all_of(node.ids(), [&](Value id) { return module_.type(id) == node.type; });
  }

  template <class Visit>
  static void for_each_member(std::span<const Extract> extracts, Visit visit) {
    for (auto first = extracts.begin(); first != extracts.end();) {
      const auto last =
          std::find_if(first, extracts.end(), [&](const Extract& e) { return e.member != first->member; });
      visit(first->member, std::span(first, last));
      first = last;
    }
  }

  bool pays(std::span<const Value> web, std::span<const Extract> extracts) {
    // Counting whole paths bounds the growth of all levels together.
    uint64_t paths = 1;
    for (size_t i = 1; i < extracts.size(); ++i)
      paths += same_operands(module_[extracts[i - 1].value].literals(), module_[extracts[i].value].literals()) ? 0 : 1;
    uint64_t operands = 0;
    for (const Value node : web) {
      if (!is_well_formed(module_[node])) return false;
      operands += module_[node].ids().size();
    }
    if (paths * operands > max_web_growth * (operands + extracts.size())) return false;
    const Op kind = module_.op(module_.type(web[0]));
    if (kind == Op::TypeStruct || kind == Op::TypeArray) return true;

    uint64_t made = 0;
    for_each_member(extracts, [&](Word member, std::span<const Extract> /*users*/) { made += cost(web, member); });
    const auto goes = [&](const Extract& extract) { return module_[extract.value].literals().size() == 1; };
    return made <= web.size() + static_cast<uint64_t>(std::ranges::count_if(extracts, goes));
  }

  /// How many instructions the copies for one member come to, with the extracts that feed them.
  uint64_t cost(std::span<const Value> web, Word member) {
    uint64_t count = 0;
    copy_of_.clear();
    for (const Value node : web) {
      const Inst& inst = module_[node];
      if (inst.op != Op::CompositeInsert || (inst.literal(0) == member && inst.literals().size() > 1)) ++count;
      module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
        if (!carries(inst, position) || number_of_[operand] != 0 || copy_of_[operand]) return;
        copy_of_.set(operand, operand);
        if (!MemberSearch(module_, operand, {member}).path().empty()) ++count;
      });
    }
    return count;
  }

  /// A member of any value that reaches `position`.
  Value member_of(Value whole, Word member, Value position) {
    if (number_of_[whole] != 0) return copy_of_[whole];
    const Type type = member_type(module_, module_.type(whole), member);
    const MemberSearch search(module_, whole, {member}, type);
    if (search.path().empty() && module_.type(search.composite()) == type) return search.composite();
    return Builder::before(function_, position).extract(whole, member);
  }

  Value copy_insert(Value insert, Word member) {
    const Inst& inst = module_[insert];
    const std::span<const Word> rest = inst.literals().subspan(1);
    const Value object = module_.operand(insert, 0);
    if (inst.literal(0) == member && rest.empty()) return object;
    const Value before = member_of(module_.operand(insert, 1), member, insert);
    if (inst.literal(0) != member) return before;
    return Builder::before(function_, insert).emit(Op::CompositeInsert, module_.type(before), {object, before}, rest);
  }

  Value copy_operation(Value operation, Word member) {
    const Inst& inst = module_[operation];
    operands_.assign(module_.operands(inst));
    for (uint32_t i = 0; i < operands_.size(); ++i) {
      if (carries(inst, i)) operands_[i] = member_of(operands_[i], member, operation);
    }
    const Value copy = Builder::before(function_, operation).clone(operation);
    function_.set_type(copy, scalar_type(module_, inst.type));
    function_.rewrite(copy, inst.op == Op::VectorTimesScalar ? Op::FMul : inst.op, operands_);
    return copy;
  }

  Value copy_node(Value node, Word member) {
    const Inst& inst = module_[node];
    if (inst.op == Op::CompositeInsert) return copy_insert(node, member);
    if (inst.op != Op::Phi) return copy_operation(node, member);
    const Value phi = add_phi(function_, module_.block(node), member_type(module_, inst.type, member), {});
    function_.set_flags(phi, inst.flags & (obligations | Flags{Flag::RelaxedPrecision}));
    return phi;
  }

  void fill_phi(Value phi, Word member) {
    const Block* const block = module_.block(phi);
    for (uint32_t i = 0; i < block->predecessors.size(); ++i) {
      const Value incoming = member_of(module_.operand(phi, i), member, function_.terminator(block->predecessor(i)));
      function_.set_operand(copy_of_[phi], i, incoming);
    }
  }

  void take_apart(std::span<const Value> web, std::span<const Extract> extracts) {
    for_each_member(extracts, [&](Word member, std::span<const Extract> users) {
      for (const Value node : web) copy_of_.set(node, copy_node(node, member));
      for (const Value node : web) {
        if (module_.op(node) == Op::Phi) fill_phi(node, member);
      }
      for (const Extract& user : users) {
        const Value copy = copy_of_[module_.operand(user.value, 0)];
        const std::span<const Word> rest = module_[user.value].literals().subspan(1);
        if (rest.empty()) {
          function_.replace(user.value, copy);
        } else {
          function_.rewrite(user.value, Op::CompositeExtract, {copy}, rest);
        }
      }
    });
    // What still names a node is dead, or debug information.
    for (const Value node : web) function_.replace(node, undef(module_, module_.type(node)));
  }

  Function& function_;
  Module& module_;
  const Demands* demands_;
  ValueMap<uint32_t> number_of_;  // one more than the position in `nodes_`
  Vector<WebNode> nodes_;
  Vector<Extract> extracts_;
  ValueMap<Value> copy_of_;  // for the member at hand
  Vector<Value> operands_;
};

}  // namespace

bool take_webs_apart(Function& function, std::span<const Value> nodes, const Demands* demands,
                     Transformation transformation) {
  if (nodes.empty()) return false;
  const uint32_t split = WebSplitter(function, nodes, demands).run();
  for (uint32_t i = 0; i < split; ++i) note_fired(function.module(), transformation);
  return split != 0;
}

}  // namespace hone
