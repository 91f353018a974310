"""Syneidesis (`gap`): before a committed action, ask about the gaps that nobody noticed."""
