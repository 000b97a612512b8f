// The names of the text form and their ids. A name may be used before it is defined.
#pragma once

#include <map>
#include <string>

#include "filetests/module_builder.h"

namespace hone::filetests {

/// Values are spelled with their "%", and blocks without.
class Symbols {
 public:
  explicit Symbols(ModuleBuilder& builder) : builder_(builder) {}

  Word use(const std::string& name, int line);
  /// A name that is not a number also becomes an OpName.
  Word define(const std::string& name, int line);

  /// What is defined between these two is known only there.
  void enter_function() { in_function_ = true; }
  void leave_function();

  void check_all_defined() const;

 private:
  struct Symbol {
    Word id = 0;
    int first_line = 0;
    bool is_defined = false;
  };

  Symbol& find_or_add(const std::string& name, int line);

  ModuleBuilder& builder_;
  std::map<std::string, Symbol> globals_;
  std::map<std::string, Symbol> locals_;
  bool in_function_ = false;
};

}  // namespace hone::filetests
