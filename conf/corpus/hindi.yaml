# Eye tracking of 153 Hindi sentences (Husain, Vasishth and Srinivasan 2015).
hindi:
  format: potsdam_allahabad
  folder: data/potsdam-allahabad
