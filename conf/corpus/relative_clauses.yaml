# Self-paced reading of Hindi relative clauses (Husain, Vasishth and Srinivasan 2014).
relative_clauses:
  format: husain_2014
  folder: data/husain-2014
