# The simple feature set of Agrawal, Agarwal and Husain (2017, appendix), on gold annotation.
annotation: gold
templates:
  - b0.pos s0.pos s1.pos s2.pos
  - b0.pos s0.pos s1.pos
  - b0.pos s0.pos
