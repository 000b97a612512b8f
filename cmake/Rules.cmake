find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB HONE_RULE_COMPILER CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/rules/*.py)

# hone_compile_rules(SYMBOL FILE...): writes SYMBOL.cpp, which defines the RuleTable of that name.
function(hone_compile_rules symbol)
  set(script ${PROJECT_SOURCE_DIR}/tools/compile_rules.py)
  add_custom_command(OUTPUT ${symbol}.cpp
    COMMAND Python3::Interpreter -B ${script} --symbol ${symbol} --output ${symbol}.cpp ${ARGN}
    DEPENDS ${script} ${HONE_RULE_COMPILER} ${ARGN}
    COMMENT "Compiling ${symbol}"
    VERBATIM)
endfunction()
