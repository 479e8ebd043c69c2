# The Hindi Dependency Treebank, release 0.05 (Bhatt et al. 2009).
name: hdtb
train: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Training
test: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Testing
# The six documents that the eye-tracking stimuli come from.
withhold:
  - fullnews_id_2474838_*
  - fullnews_id_2474843_*
  - fullnews_id_2477218_*
  - fullnews_id_2491819_*
  - fullnews_id_2504139_*
  - fullnews_id_2508812_*
# Any other training sentence that is this similar to a stimulus is withheld too.
similarity: 0.75
