# `./run demo` lays this over config.yaml: the same rules and methods on generated corpora.
title: A demo on generated corpora
results: results/demo
splits: 3
only_datasets: [demo-few, demo-many]

datasets:
  demo-few:
    generate: {documents: 300, words: 400, labels: 8, cardinality: 1.6, length: 30}
  demo-many:
    generate: {documents: 400, words: 600, labels: 20, cardinality: 2.4, length: 40}
    main_only: true

eta_study:
  datasets: [demo-few]
  values: [2, 3, 8]

readings:
  datasets: [demo-few]

# A generated corpus has no published figures, so the search looks for those of a planted protocol.
reconstruction:
  datasets: [demo-few]
  smoothing: {beta: [0.01, 1], sampler_splits: 1}
  protocols: {training: [random-66, random-34], beta: [0.01, 1], topic_label_prior: [each]}
  search_splits: 2
  planted: {training: random-34, beta: 1, cutoff: top-k}
