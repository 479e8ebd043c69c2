# Eye tracking of English sentences (Hollenstein et al. 2018, 2020).
zuco:
  format: zuco
  folder: data/geco-zuco
