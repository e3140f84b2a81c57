# A study of your own: `cflda study run study.yaml`. Paths start at this file's folder.
title: Does an entropy weight help L-LDA?
splits: 5

datasets:
  # 120 model-written, model-labelled tickets. Put your own file here, and `test:` to fix the split.
  tickets: {data: tickets.csv}

methods:
  logistic: {model: "mine:make_logistic"}
  entropy-lda:
    model: l-lda
    params: {weighting: "mine:entropy_weight", threshold: 0.5}
    headline: proportional

# l-lda is one of cflda's methods, so it needs no entry above.
comparisons:
  entropy-helps: {better: entropy-lda, than: l-lda}
