# Each source, and what it is owed for: a corpus's format, a treebank's or a model's name, a method,
# or a library. Analyses and predictors name the topics that they rest on.
- for: [parser]
  citation: >-
    Agrawal, A., Agarwal, S., & Husain, S. (2017). Role of expectation and working memory constraints
    in Hindi comprehension: An eye-tracking corpus analysis. Journal of Eye Movement Research,
    10(2):4, 1–15.
- for: [factorial]
  citation: >-
    Barr, D. J., Levy, R., Scheepers, C., & Tily, H. J. (2013). Random effects structure for
    confirmatory hypothesis testing: Keep it maximal. Journal of Memory and Language, 68(3), 255–278.
- for: [mixed models]
  citation: >-
    Bates, D., Mächler, M., Bolker, B., & Walker, S. (2015). Fitting linear mixed-effects models
    using lme4. Journal of Statistical Software, 67(1), 1–48. (For the method: the fits are
    readlab's own.)
- for: [treebank hdtb]
  citation: >-
    Bhatt, R., Narasimhan, B., Palmer, M., Rambow, O., Sharma, D. M., & Xia, F. (2009). A
    multi-representational and multi-layered treebank for Hindi/Urdu. Proceedings of the Third
    Linguistic Annotation Workshop, 186–189.
- for: [parser]
  citation: >-
    Boston, M. F., Hale, J. T., Vasishth, S., & Kliegl, R. (2011). Parallel processing and sentence
    comprehension difficulty. Language and Cognitive Processes, 26(3), 301–349.
- for: [corpus geco]
  citation: >-
    Cop, U., Dirix, N., Drieghe, D., & Duyck, W. (2017). Presenting GECO: An eyetracking corpus of
    monolingual and bilingual sentence reading. Behavior Research Methods, 49(2), 602–615.
- for: [factorial]
  citation: >-
    Cousineau, D. (2005). Confidence intervals in within-subject designs: A simpler solution to Loftus
    and Masson's method. Tutorials in Quantitative Methods for Psychology, 1(1), 42–45.
- for: [factorial]
  citation: >-
    Ferreira, F., & Clifton, C. (1986). The independence of syntactic processing. Journal of Memory
    and Language, 25(3), 348–368. (If the times are residuals.)
- for: [factorial]
  citation: >-
    Morey, R. D. (2008). Confidence intervals from normalized data: A correction to Cousineau (2005).
    Tutorials in Quantitative Methods for Psychology, 4(2), 61–64.
- for: [model bert-base-uncased, model bert-base-cased, model bert-base-multilingual-cased]
  citation: >-
    Devlin, J., Chang, M.-W., Lee, K., & Toutanova, K. (2019). BERT: Pre-training of deep
    bidirectional transformers for language understanding. Proceedings of NAACL-HLT 2019, 4171–4186.
- for: [parser]
  citation: >-
    Gibson, E. (2000). The dependency locality theory: A distance-based theory of linguistic
    complexity. Image, Language, Brain, 95–126.
- for: [parser, surprisal]
  citation: >-
    Hale, J. (2001). A probabilistic Earley parser as a psycholinguistic model. Proceedings of NAACL
    2001, 1–8.
- for: [importance, corpus geco, corpus zuco]
  citation: >-
    Hollenstein, N., & Beinborn, L. (2021). Relative importance in sentence processing. Proceedings
    of ACL-IJCNLP 2021 (Short Papers), 141–150.
- for: [corpus zuco]
  citation: >-
    Hollenstein, N., Rotsztejn, J., Troendle, M., Pedroni, A., Zhang, C., & Langer, N. (2018). ZuCo,
    a simultaneous EEG and eye-tracking resource for natural sentence reading. Scientific Data, 5,
    180291.
- for: [corpus zuco]
  citation: >-
    Hollenstein, N., Troendle, M., Zhang, C., & Langer, N. (2020). ZuCo 2.0: A dataset of
    physiological recordings during natural reading and annotation. Proceedings of LREC 2020,
    138–146.
- for: [corpus husain_2014]
  citation: >-
    Husain, S., Vasishth, S., & Srinivasan, N. (2014). Strong expectations cancel locality effects:
    Evidence from Hindi. PLoS ONE, 9(7), e100986.
- for: [corpus potsdam_allahabad]
  citation: >-
    Husain, S., Vasishth, S., & Srinivasan, N. (2015). Integration and prediction difficulty in Hindi
    sentence comprehension: Evidence from an eye-tracking corpus. Journal of Eye Movement Research,
    8(2).
- for: [surprisal]
  citation: >-
    Kauf, C., & Ivanova, A. (2023). A better way to do masked language model scoring. Proceedings of
    ACL 2023 (Short Papers), 925–935. (If the surprisal is a masked model's.)
- for: [Satterthwaite]
  citation: >-
    Kuznetsova, A., Brockhoff, P. B., & Christensen, R. H. B. (2017). lmerTest package: Tests in
    linear mixed effects models. Journal of Statistical Software, 82(13), 1–26. (For Satterthwaite's
    degrees of freedom.)
- for: [model albert-base-v2]
  citation: >-
    Lan, Z., Chen, M., Goodman, S., Gimpel, K., Sharma, P., & Soricut, R. (2019). ALBERT: A lite BERT
    for self-supervised learning of language representations. arXiv:1909.11942.
- for: [parser]
  citation: >-
    Lewis, R. L., & Vasishth, S. (2005). An activation-based model of sentence processing as skilled
    memory retrieval. Cognitive Science, 29(3), 375–419.
- for: [parser]
  citation: >-
    Nivre, J. (2008). Algorithms for deterministic incremental dependency parsing. Computational
    Linguistics, 34(4), 513–553.
- for: [surprisal]
  citation: >-
    Oh, B.-D., & Schuler, W. (2024). Leading whitespaces of language models' subword vocabulary pose
    a confound for calculating word probabilities. Proceedings of EMNLP 2024, 3464–3472. (If the
    surprisal is a left-to-right model's, with the boundary correction.)
- for: [surprisal]
  citation: >-
    Pimentel, T., & Meister, C. (2024). How to compute the probability of a word. Proceedings of
    EMNLP 2024, 18358–18375. (If the surprisal is a left-to-right model's, with the boundary
    correction.)
- for: [model gpt2, model gpt2-medium, model gpt2-large, model gpt2-xl]
  citation: >-
    Radford, A., Wu, J., Child, R., Luan, D., Amodei, D., & Sutskever, I. (2019). Language models are
    unsupervised multitask learners.
- for: [model distilbert-base-uncased]
  citation: >-
    Sanh, V., Debut, L., Chaumond, J., & Wolf, T. (2019). DistilBERT, a distilled version of BERT:
    Smaller, faster, cheaper and lighter. arXiv:1910.01108.
- for: [treebank ewt]
  citation: >-
    Silveira, N., Dozat, T., de Marneffe, M.-C., Bowman, S., Connor, M., Bauer, J., & Manning, C. D.
    (2014). A gold standard dependency corpus for English. Proceedings of LREC 2014.
- for: [wordfreq]
  citation: "Speer, R. (2022). rspeer/wordfreq: v3.0 (v3.0.2). Zenodo. doi:10.5281/zenodo.7199437"
- for: [lm]
  citation: >-
    Wolf, T., et al. (2020). Transformers: State-of-the-art natural language processing. Proceedings
    of EMNLP 2020: System Demonstrations, 38–45.
