"""The checks. To add one, write a module beside these and list it here."""

from epistemics.adapters.evaluators.fit.checks import runtime_version, undeclared_dependency

CHECKS = (undeclared_dependency.CHECK, runtime_version.CHECK)
