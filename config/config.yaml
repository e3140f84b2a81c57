# The study of Zou, Ouyang and Li (2018). README.md in this folder explains each key.
title: Supervised topic models with weighted words
results: results
seed: 2018
splits: 10
train_share: 0.66

# A file's second address is Software Heritage's, by its hash. Whether that archive has it is untried.
datasets:
  yahoo-arts:
    data:
      url:
        - https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/yahoo_arts.rda
        - https://archive.softwareheritage.org/api/1/content/sha256:d8f68d6c1f78bcc60dbdd5c954e39007afb7254bc20e5f9a1104db64e1298ed1/raw/
      sha256: d8f68d6c1f78bcc60dbdd5c954e39007afb7254bc20e5f9a1104db64e1298ed1
  yahoo-health:
    data:
      url:
        - https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/yahoo_health.rda
        - https://archive.softwareheritage.org/api/1/content/sha256:727f3c20adfb582c8ba7b3008c791bf80d90728a9501be69566674fac1aac852/raw/
      sha256: 727f3c20adfb582c8ba7b3008c791bf80d90728a9501be69566674fac1aac852
  medical:
    data:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/medical/medical.arff
        - https://archive.softwareheritage.org/api/1/content/sha256:ad0630a9a409ed0023c3bb56a0be7610b635c1ca185c6035e3b198b01167aac4/raw/
      sha256: ad0630a9a409ed0023c3bb56a0be7610b635c1ca185c6035e3b198b01167aac4
    xml:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/medical/medical.xml
        - https://archive.softwareheritage.org/api/1/content/sha256:51fa9d5c09e48caff3f0a0c75db1c9aa85944f8e35451f3ad8bd56fc422286ce/raw/
      sha256: 51fa9d5c09e48caff3f0a0c75db1c9aa85944f8e35451f3ad8bd56fc422286ce
  enron:
    data:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/enron/enron.arff
        - https://archive.softwareheritage.org/api/1/content/sha256:d0889ef0576d4e7b5ec0df3b3e4760e476ac11a6e7d7ddeee4c4a34470dedf97/raw/
      sha256: d0889ef0576d4e7b5ec0df3b3e4760e476ac11a6e7d7ddeee4c4a34470dedf97
    xml:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/enron/enron.xml
        - https://archive.softwareheritage.org/api/1/content/sha256:ed40c92d7f613eed51714912cab10dddc4ce456262137d8fef230d44c7f4457b/raw/
      sha256: ed40c92d7f613eed51714912cab10dddc4ce456262137d8fef230d44c7f4457b
    drop_empty: true
  rcv1subset1:
    data: &rcv1
      url:
        - https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/rcv1sub1.rda
        - https://archive.softwareheritage.org/api/1/content/sha256:6a1d636e37f96d4c145237798ab8fad3e483dab30b80beb9bcf1d2a88c2e9419/raw/
      sha256: 6a1d636e37f96d4c145237798ab8fad3e483dab30b80beb9bcf1d2a88c2e9419
    values: tfidf
  # In the file's last 3,000 documents every label stands one column too far left.
  rcv1subset1-repaired:
    data: *rcv1
    values: tfidf
    move_labels_right_from: 3000
    main_only: true
  bibtex:
    data:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex/bibtex.arff
        - https://archive.softwareheritage.org/api/1/content/sha256:a282a6d1fb3cdaf39bde3f81cd4e6079850a7a538a6bc44f8b4ed95dfe1e5014/raw/
      sha256: a282a6d1fb3cdaf39bde3f81cd4e6079850a7a538a6bc44f8b4ed95dfe1e5014
    xml:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex/bibtex.xml
        - https://archive.softwareheritage.org/api/1/content/sha256:08fe20013c1e75dcf1888c185f5187c95e76495b8518ce289b4d3afce38d1232/raw/
      sha256: 08fe20013c1e75dcf1888c185f5187c95e76495b8518ce289b4d3afce38d1232
  bookmarks:
    data:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bookmarks/bookmarks.arff
        - https://archive.softwareheritage.org/api/1/content/sha1_git:a48113203c301a7ee4ff55865a66b57b96be9873/raw/
      git_blob: a48113203c301a7ee4ff55865a66b57b96be9873
    xml:
      url:
        - https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bookmarks/bookmarks.xml
        - https://archive.softwareheritage.org/api/1/content/sha256:710acecc1aa359f357df8766e9359190e2788c05e4927bc73dc280d3b80c9d97/raw/
      sha256: 710acecc1aa359f357df8766e9359190e2788c05e4927bc73dc280d3b80c9d97
    sample: 15000
  # Not the paper's. Nothing in this project was chosen on them: keep them so.
  ohsumed:
    data:
      url:
        - https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/ohsumed.rda
        - https://archive.softwareheritage.org/api/1/content/sha256:5cc43e853635eac5aad6371310710e60aa126c24c46ef19946e90797dd8886f6/raw/
      sha256: 5cc43e853635eac5aad6371310710e60aa126c24c46ef19946e90797dd8886f6
    fresh: true
    main_only: true
    skip_methods: [rakel]
  yahoo-business:
    data:
      url:
        - https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/yahoo_business.rda
        - https://archive.softwareheritage.org/api/1/content/sha256:95e3758f514bff7e3661c87b017ff845fc4ade15511f472d580d5bcf9cd30f1b/raw/
      sha256: 95e3758f514bff7e3661c87b017ff845fc4ade15511f472d580d5bcf9cd30f1b
    fresh: true
    main_only: true
    skip_methods: [rakel]
  yahoo-science:
    data:
      url:
        - https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/yahoo_science.rda
        - https://archive.softwareheritage.org/api/1/content/sha256:4feb1c340a894abf045b04c46f77edf0701219dec60ccc70dde079a5e0e0083f/raw/
      sha256: 4feb1c340a894abf045b04c46f77edf0701219dec60ccc70dde079a5e0e0083f
    fresh: true
    main_only: true
    skip_methods: [rakel]
  stackex-cs:
    data:
      url:
        - https://raw.githubusercontent.com/fcharte/mldr.datasets/1d02ce80e19a789a23228383be4fbf1e9f46ee7f/additional-data/stackex_cs.rda
        - https://archive.softwareheritage.org/api/1/content/sha256:8aa39f3b47978deb5b866220f3108991954a35fe392d8da622e2fe1a02b31fc8/raw/
      sha256: 8aa39f3b47978deb5b866220f3108991954a35fe392d8da622e2fe1a02b31fc8
    fresh: true
    main_only: true
    skip_methods: [rakel]

# The paper's topic models are judged by cutoffs on θ. A fixed threshold spares them learning one.
methods:
  wl-lda-v:
    params: {weight_scale: 2, threshold: 0.5}
    headline: proportional
    variants: &weight-stages
      weights-in-training:
        params: {weight_stage: training}
      weights-in-testing:
        params: {weight_stage: testing}
  wl-lda-g:
    params: {weight_scale: 2, threshold: 0.5}
    headline: proportional
    variants: *weight-stages
  l-lda:
    params: {threshold: 0.5}
    headline: proportional
  # Not the paper's: WL-LDA_V without the weight, so that the two differ in nothing else.
  l-lda-v:
    model: l-lda
    params: {algorithm: variational, threshold: 0.5}
    headline: proportional
  wd-lda:
    params: {weight_scale: 3, threshold: 0.5}
    headline: proportional
    variants: *weight-stages
  dep-lda:
    params: {threshold: 0.5}
    headline: proportional
    variants:
      # So large a β′ gives every label the same share of every topic.
      uniform-topics:
        params: {topic_label_prior: 100000000}
  svm: {}
  rakel: {}
  svm-selected:
    variants_only: true
    variants: &selectors
      information-gain:
        params: {selector: information-gain}
      chi-square:
        params: {selector: chi-square}
  rakel-selected:
    variants_only: true
    variants: *selectors
  # Beyond the paper
  chi-lda:
    params: {threshold: 0.5}
    headline: proportional
  # chi-lda's control: a weight that needs no labels.
  dep-lda-idf:
    model: dep-lda
    params: {weighting: idf, threshold: 0.5}
    headline: proportional
  tuned-lda:
    variants:
      no-weight: &no-weight
        params: {weighting: null}
      no-damping:
        params: {damping: false}
      fixed-priors:
        params: {label_word_prior: 0.01, test_prior_strength: 100}
  fused:
    variants:
      svm-only:
        params: {topics: false}
      no-weight: *no-weight

# Table 7. The values below 1 aren't the paper's, and enter no verdict.
eta_study:
  datasets: [yahoo-arts, enron, rcv1subset1, bookmarks]
  methods: [wl-lda-v, wl-lda-g, wd-lda]
  values: [0.25, 0.5, 1, 2, 3, 4, 5, 6, 7, 8]

# Other readings of the paper: every combination of these and of the headline's values, which are
# averaged samples, natural logarithms, and words in at least one document.
readings:
  datasets: [yahoo-arts, yahoo-health, medical, enron, rcv1subset1, bibtex, bookmarks]
  methods: [wl-lda-v, wl-lda-g, l-lda, l-lda-v, wd-lda, dep-lda]
  samples: [1, 4]
  log_base: [10]
  min_documents: [5]

# The search for settings that give the paper's figures. It is post hoc, and enters no verdict.
reconstruction:
  datasets: [yahoo-arts, yahoo-health, medical, enron, rcv1subset1, bibtex, bookmarks]
  smoothing:
    beta: [0.001, 0.01, 0.03, 0.1, 0.3, 1, 3]
    # Where the sampler checks the quicker inference by expected counts.
    sampler_beta: [0.01, 1]
    sampler_splits: 3
  # Every combination of these and of the four cutoffs.
  protocols:
    training: [random-66, random-34, documents-1000, first-66]
    beta: [0.01, 0.1, 1]
    topic_label_prior: [each, total]
  search_splits: 3

# What `./run verify` trains again, and how far an F1 may be from one of another processor.
verify:
  every_method:
    medical: [0, 1]
    enron: [0]
  readings:
    medical: [0]
    enron: [0]
  reconstruction:
    medical: [0]
  evidence: [medical]
  one_method:
    yahoo-arts: wl-lda-v
    yahoo-health: wd-lda
    rcv1subset1: wl-lda-g
    rcv1subset1-repaired: l-lda
    bibtex: dep-lda
    bookmarks: wl-lda-g
    ohsumed: chi-lda
    yahoo-business: wl-lda-v
    yahoo-science: l-lda
    stackex-cs: fused
  tolerance: 0.002
  mean_tolerance: 0.0002
