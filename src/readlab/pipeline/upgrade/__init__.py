"""Bringing a project that an earlier release made up to the installed one."""
