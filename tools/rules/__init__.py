"""The compiler of the algebraic rules. docs/rules.md describes their language."""
