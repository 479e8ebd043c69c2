# The public corpora. docs/data.md gives their makers and their terms.
hdtb:
  folder: hdtb
  repository: https://github.com/CL-Project/The-Promptfather
  commit: c54e3a20caecea09bc780571b0291d1a01236838
  sha256: e754af0d54c77786d54fae24402431457eb76db8e6be0651ea01b5bac78546d0
  paths:
    - HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/
    - HDTB_pre_release_version-0.05/LICENSE.txt
    - HDTB_pre_release_version-0.05/README
potsdam-allahabad-readings:
  folder: potsdam-allahabad/readings
  repository: https://github.com/vasishth/lingpsych
  commit: 92060c6a6abe4dfe4f13a8b7ad8ea23c2ec17743
  sha256: 7158c421dabfee969e546986e24832bfa97309eed76ed0a9baa886cb07986611
  paths:
    - data/df_hindi_full.rda
    - LICENSE.md
potsdam-allahabad-words:
  folder: potsdam-allahabad/words
  repository: https://github.com/vasishth/HusainEtAlJEMR2015
  commit: 28448d9a8e8508ffefdbb387df17a5a75877470e
  sha256: 7f8084e32c26658ac19bc9542da47e0c986ea2b43c0fedd34e0d6bff64e78e44
  paths:
    - PotsdamAllahabadHindiCorpus/data/hnd1_aswords_stats
    - PotsdamAllahabadHindiCorpus/data/hnd2_aswords_stats
    - LICENSE
husain-2014:
  folder: husain-2014
  repository: https://github.com/vasishth/HusainEtAl2014PLoSONE
  commit: b3fc2537df9c87b1fee31efa9a22f74f60d4d676
  sha256: 75145ca1a1b99476f4a4ef1fa7f3c5ff4da9e21ea47dc64a2fe9d10de66b11ce
  paths:
    - data/data.txt
    - data/final_items_all.txt
    - data/README
    - LICENSE
geco-zuco:
  folder: geco-zuco
  corpora: [geco, zuco]
  repository: https://github.com/beinborn/relative_importance
  commit: 7c882c47caf26064040d60fd6083c308509abf65
  sha256: 283a2a69a65f9e5be0e178dda90df0d4c164c902abbf441b54d968a482e17eb9
  paths:
    - extract_human_fixations/data/
    - results/geco_relfix_averages.txt
    - results/geco_sentences.txt
    - results/zuco_albert_attention.txt
    - results/zuco_albert_saliency.txt
    - results/zuco_bert_attention.txt
    - results/zuco_bert_saliency.txt
    - results/zuco_distil_attention.txt
    - results/zuco_distil_saliency.txt
    - results/zuco_relfix_averages.txt
    - results/zuco_sentences.txt
ud-english-ewt:
  folder: ud-english-ewt
  corpora: [ewt]
  repository: https://github.com/UniversalDependencies/UD_English-EWT
  commit: 15d613d8447b3478787d4c278730a1e48a945efb
  sha256: bed025cd9c59364c981e41afd1bc87d7916ae3f15b71ba088f52864d2f956930
  paths:
    - en_ewt-ud-train.conllu
    - en_ewt-ud-dev.conllu
    - en_ewt-ud-test.conllu
    - LICENSE.txt
natural-stories:
  folder: natural-stories
  on_request: true
  repository: https://github.com/languageMIT/naturalstories
  commit: 4700daad696e942f5aba23c957a7423d0de66612
  sha256: 09b58a504df2f5614efbb004bc692556cae038a19dbbe44ae162647d3769882e
  paths:
    - LICENSE.txt
    - naturalstories_RTS/README
    - naturalstories_RTS/all_stories.tok
    - naturalstories_RTS/processed_wordinfo.tsv
    - parses/ud/stories-aligned.conllx
ucl:
  folder: ucl
  on_request: true
  repository: https://github.com/Andrea-de-Varda/prediction-resource
  commit: 7162734da00a9a3c81d5ebaec65bdf6d59e931fc
  sha256: 317e2bf934bce0544a26ba1a0d2865a4d93abd67e8c9725bcee3eacf17dc24c4
  paths:
    - all_measures.csv
    - supplementary_materials/results_linear.csv
meco:
  folder: meco
  on_request: true
  repository: https://github.com/wilcoxeg/xlang-processing
  commit: 73a2cd845ccc69f5706953b02b3f94ff6fcdb139
  sha256: 69c06704770a200ef16571611ee1ece021afdb709250425b9ccd864528aab3f8
  paths:
    - data/merged_data/
sap:
  folder: sap
  on_request: true
  repository: https://github.com/caplabnyu/sapbenchmark
  commit: 15e61066d510b5349e17740e6488c976abc3e1ac
  sha256: a433fd32dd3e26f209c35e821f3ec3a2842855846fa67f26a278798e72ce4d99
  paths:
    - LICENSE
    - Surprisals/data/gpt2/items_ClassicGP.gpt2.csv
    - Surprisals/data/items_ClassicGP.pivot.csv
    - plots/spr/ClassicGP/by_construction.rds
    - plots/spr/ClassicGP/by_item.rds
factorial:
  folder: factorial
  on_request: true
  repository: https://github.com/vasishth/lingpsych
  commit: 92060c6a6abe4dfe4f13a8b7ad8ea23c2ec17743
  sha256: ebf2944c1169f9fb4a4f19f63a0c1bc1c3140e0499af3ede7f348fb7801d080d
  paths:
    - LICENSE.md
    - data/df_gg05e1_full.rda
    - data/df_polarity.rda
    - data/df_smithE1.rda
    - data/df_swets08.rda
