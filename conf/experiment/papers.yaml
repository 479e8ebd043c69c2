# @package _global_
# Both papers, with the groups that config.yaml lists.
name: papers
