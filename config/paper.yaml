# `./run paper` lays this over config.yaml: what the paper's Tables 2 to 7 and their verdicts need.
paper_only: true
only_datasets: [yahoo-arts, yahoo-health, medical, enron, rcv1subset1, bibtex, bookmarks]
only_methods: [wl-lda-v, wl-lda-g, l-lda, l-lda-v, wd-lda, dep-lda, svm, rakel, svm-selected, rakel-selected]
