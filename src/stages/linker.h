// The work at one boundary, from words to words.
#pragma once

#include "hone/pipeline.h"
#include "stages/stage_kind.h"

namespace hone::stages {

/// Reads a module only to tell its stage.
StageKind read_kind(std::span<const Word> words, const Options& options);

/// Each call reads the words of the two results, and those that edit write them back and add to the interface maps.
class Linker {
 public:
  struct Edited {
    bool producer = false;
    bool consumer = false;
  };

  Linker(Result& producer, Result& consumer, const Options& options)
      : producer_(producer), consumer_(consumer), options_(options) {}

  /// Throws an `InputError` where an input and an output disagree.
  void require_equal_types() const;
  /// The same, and where an input is read that no output feeds. Returns false if the varyings' places are not known.
  [[nodiscard]] bool require_match() const;
  void count(VaryingCount& total) const;

  /// Removes what need not cross. An edited stage has dead code, and may have more to lose once that is gone.
  Edited link();
  Edited pack();

 private:
  struct Pair;

  template <class Work>
  auto with_pair(Work work) const;
  Edited link(Pair& pair, bool is_split);
  Edited commit(Pair& pair, Edited edited);

  Result& producer_;
  Result& consumer_;
  const Options& options_;
};

}  // namespace hone::stages
