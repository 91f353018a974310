"""Epharmoge (`contextualize`): after the work, ask where a correct result does not fit its context."""
