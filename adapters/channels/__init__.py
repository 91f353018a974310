"""Question channels. Each implements `epistemics.fsm.ports.Channel`."""
