"""A project's configuration: composing it, checking it, and planning the stages from it."""
