# Eye tracking of an English novel (Cop et al. 2017).
geco:
  format: geco
  folder: data/geco-zuco
