# The caption of each table, and of each figure under its name with ".svg". Each is a Jinja template
# of plain text. `spread` and `best` end the captions of tables of scores, and `about` is the table's own.

verdicts: >-
  The paper's claims. For and against count the significant cells, and wins those whose mean gap is
  positive. By our rule a claim holds if most cells are for it and none against, and does not hold if more
  are against it than for it. That is firm if more than half of the cells are significant in its
  direction. Where it does not hold but only weakly, the table says "leans against" or, if at most a quarter
  of the cells are against it, "little evidence". The last two columns count the readings that give the
  same verdict by the rule, and those that give it firmly. The variational models are only in the readings that average many samples. The claims about the weight compare models that
  differ in nothing else. "WL-LDA beats L-LDA" is the paper's own comparison, half of which also changes the
  inference.
papers-gaps: >-
  Two tests that were added after the results, on the cells for which the paper has a figure. First, what our
  rule says if each cell's mean gap in F1 is the paper's and its noise is ours: the significant cells for and
  against, and how many a claim needs to hold. Second, the cells in which our gap is significantly below the
  paper's, above it, or neither, allowing for the noise of both. Holm's correction is within a row, so rows don't add up to a
  count over several claims.
papers-gaps-by-cell: Our gap in F1 against the paper's, with Holm's correction within each claim.
weight-effect.svg: >-
  The class-frequency weight's effect under the headline reading. Each point is a weighted model's F1
  less its plain form's, with a 95% interval; right of zero the weight helps. Significance is after
  Holm's correction over all {{ verdicts.weight | length | counted("cell") }}, which is stricter than one interval, or
  than a verdict's correction over its own claim.
  {% if study.judged and study.extra %} Data sets marked † aren't the paper's, and are a family of their own. {% endif %}
claim-weight-helps-l-lda: Each form of WL-LDA against the same model without the weight.
claim-wl-lda-beats-l-lda: >-
  The paper's own comparison: both forms of WL-LDA against the Gibbs L-LDA. WL-LDA_V differs from it in the
  inference as well as the weight.
claim-weight-helps-dep-lda: WD-LDA against Dependency-LDA.
claim-weight-helps-rare-labels: >-
  Each weighted model against its plain one, on the half of the labels with the fewest training
  documents. The paper gives no such figures.
claim-more-labels-more-gain: >-
  WD-LDA's mean gain over Dependency-LDA on the sets with over {{ MANY_LABELS }} labels, less its mean
  gain on the others. A smaller loss counts as a larger gain. The claim is about rcv1subset1, bibtex
  and bookmarks, and is not testable without all three.
claim-variational-beats-gibbs: WL-LDA_V against WL-LDA_G.
claim-wl-lda-is-competitive: >-
  Competitive means less than {{ COMPETITIVE_MARGIN }} behind, so each difference is tested against
  −{{ COMPETITIVE_MARGIN }} and not 0. A win on the mean is still one above 0.
claim-wd-lda-beats-baselines: WD-LDA against each of the two.
claim-wd-lda-beats-selection: WD-LDA against each of the two with its better selector, as in Table 6.
claim-best-eta: >-
  On each curve of Table 7, the better of η = 2 and 3 against the best of the paper's other values.
  Each side's η is picked on the other splits.
claim-large-eta-hurts: On each curve of Table 7, η = 2 against η = 8.
sensitivity: >-
  Each verdict, with its significant cells for and against. Bold differs from the headline, and a dash
  is a change that doesn't apply or wasn't run. Here a cutoff applies to SVM and RAkEL too. Mulan
  scores a label with no true and no predicted document 1, not 0.

readings-weight-helps-l-lda.svg: >-
  Specification curve for L-LDA. Each column is a reading: above, its mean effect over the data sets
  and both F1 measures; beneath, its choices. Colour counts the significant cells. Only the averaged
  readings have cells of WL-LDA_V.
readings-weight-helps-dep-lda.svg: Specification curve for Dependency-LDA, drawn in the same way.
readings-weight-helps-l-lda: The weight's effect on L-LDA under each reading, with its significant cells.
readings-weight-helps-dep-lda: >-
  The weight's effect on Dependency-LDA under each reading, with its significant cells.
readings-by-choice: >-
  The weight's mean effect on F1 over the readings that make a choice, and how many of them have more
  significant cells for the weight than against it.

effect-by-samples.svg: >-
  The weight's effect against the number of samples averaged. Numbers are last states of so many test
  chains, with φ from the last state of one training chain. The last point averages φ too. Bars are
  95% intervals, and the other choices are the headline's.
effect-by-samples: >-
  The weight's effect on Micro-F1 by the number of samples, and its fall from one sample to the
  averaged estimate. Bold is significant, with Holm's correction within a column.
ties: >-
  Changes to the plain model's Micro-F1 with one sample, under the proportional cutoff. The last two
  columns reorder only equal scores. The CSV file has the other cutoffs.
traces.svg: >-
  Traces of the chains. A line is their mean and a band their range. In training it is ln p(words | z)
  of the training documents; in testing, ln p(words | θ, φ) of {{ TRACE_DOCUMENTS }} test documents at
  most. Weighted models count weighted tokens.
traces: >-
  Log-likelihood a token: its change from the first sweep to the last, what is left of that after the
  study's sweeps, and the range of the chains at the end.

table-2: The data sets. {% if study.judged %} The paper's figures are in brackets. {% endif %}
table-3: >-
  The defaults that DependencyLDA takes for each data set's number of labels.
  {% if study.judged %} The paper's settings are in brackets. {% endif %}
table-4: Micro-F1. {{ best }}
table-5: Macro-F1. {{ best }}
table-6: >-
  Micro-F1 with feature selection. As in the paper, each entry is the better of information gain and
  chi-square by its test score, which favours SVM and RAkEL. {{ best }}
table-6-selectors: Micro-F1 with each selector. {{ best }}
table-7: Micro-F1 by η. Values below 1 aren't the paper's, and enter no verdict. {{ best }}
beside-published: Our mean scores under the headline reading, with the paper's in brackets.
ours-against-published.svg: >-
  Our scores against the published ones. A point on the line is reproduced exactly.
mean-ranks.svg: >-
  Each method's mean rank. Ours gives every method the {{ results.ranks.cutoff }} cutoff. It is taken over
  {{ results.ranks.datasets | listing }}.
eta-curves.svg: >-
  Micro-F1 against η. A band is one standard deviation over the splits.
  {% if study.judged %} Dashed lines are the paper's Table 7. {% endif %}
published-ranges.svg: >-
  The published figures beside our readings. A bar runs from our lowest mean to our highest. The
  ceiling is the best Micro-F1 that a threshold for each label can give when it is chosen on the test
  labels, under the reading that allows most. It doesn't bound the top-k and true-count cutoffs.
published-ranges: Each published figure and our range. One that is above the ceiling is in bold.

effect-by-beta.svg: >-
  The weight against the smoothing β, post hoc. Above are the means of L-LDA and Dep-LDA over the data sets, with and
  without the weight. Beneath is the weight's gain on each set and, in black, on the mean.
effect-by-beta: >-
  Means over L-LDA, Dep-LDA and the data sets, by β. Wins are cells whose mean gain is positive.
  Significance is after Holm's correction over the cells of one β. A flat weight gives every word the
  mean of Eq. (2).
heavy-smoothing-by-set: >-
  Each data set at β = 1, post hoc: each plain model's F1, and what the weight adds to it.
  {% if study.judged %} The paper's figures, for which it states β = 0.01, are in brackets. {% endif %}
chosen-beta-differences: The weight's gain when each model chooses its β within the training part.
chosen-beta: The median over the splits of the β that was best on held-out training documents.
expected-against-sampler: >-
  The gap in mean F1 between the two kinds of inference, over models and data sets; the weight's mean gain
  under each; and the cells in which the two gains have the same sign.
protocol-counts: >-
  The cells within {{ CLOSE }} of the {{ "published" if study.judged else "planted" }} figure, and the mean absolute
  gap. The fitted cells are L-LDA's and Dep-LDA's; under the headline, nothing was fitted. The last column
  counts the comparisons of WL-LDA_G with L-LDA, and of WD-LDA with Dep-LDA.
gaps-by-protocol.svg: >-
  The gap to each {{ "published" if study.judged else "planted" }} figure, in both F1 measures. The grey band is
  within {{ CLOSE }}. Only the hollow points played a part in choosing a protocol.
nearest-protocols: >-
  Each set's nearest protocol, by its choices that aren't the headline's; true-count reads the test labels.
  Beside its distance in the search are the median distance to made-up figures, and the share of those that the search
  comes as near to. The gaps go from the headline to that protocol, with the real samplers on all splits. A file's first part is one split, run with each seed.
protocols-by-method: Each method's mean absolute gap, and its cells within {{ CLOSE }}.
protocol-cells: Our mean under each protocol. Bold is within {{ CLOSE }}.
training-by-baselines: >-
  The training documents that bring SVM and RAkEL nearest to their figures, post hoc. Gaps are mean absolute gaps
  in both F1 measures: SVM's and RAkEL's are fitted, and the topic models' aren't. An arrow goes from the headline to this lead.
fixed-threshold: >-
  One fixed threshold on θ, post hoc and chosen on test scores. Gaps are mean absolute gaps in both F1 measures: L-LDA's and
  Dep-LDA's are fitted, and the three weighted models' aren't. An arrow goes from the headline to this lead.
fixed-threshold-by-eta: The change in Micro-F1 from the least η of the paper's Table 7 to the greatest.
label-topics: >-
  Dep-LDA's Micro-F1 less that of the same model with uniform topics, under each cutoff. Bold is significant,
  with Holm's correction within a column.

ranking-effect: >-
  The weight's mean gain over the data sets, and on how many of them it is significant either way. A
  fall in ranking loss counts as a gain.
ranking-differences: The weight's gain on each data set. A fall in ranking loss counts as a gain.
ranking: The measures themselves. Less is better in ranking loss. {{ spread }}.

weight-by-frequency.svg: >-
  The weight against word frequency. It is Eq. (2) with η = {{ "%g" % ETA }}. A word's label is the one
  that it shares most training documents with; it is right where a document has it. Groups of under
  {{ weight.words.least_drawn }} words aren't drawn.
word-weights: >-
  Words by the number of training documents that hold them, over all splits. The last column guesses
  the commonest label for the same held-out documents.
weight-probes: >-
  L-LDA's Micro-F1 and its change under each weight, as the mean of
  {{ weight.probes.splits | counted("split") }}. This is a diagnosis on test documents, with no test of
  significance; no model is chosen by it.
rcv1subset1-fault: The SVM has cost 1. It trains on a part's even rows and is tested on odd rows.

beyond-micro-f1: Micro-F1 in our runs. {{ best }}
beyond-macro-f1: Macro-F1 in our runs. {{ best }}
fresh-micro-f1: Micro-F1 on the fresh data sets. {{ best }}
fresh-macro-f1: Macro-F1 on the fresh data sets. {{ best }}
fresh-differences: Our two calibrated models against the SVM, on the fresh data sets.
chi-square-effect.svg: >-
  The chi-square weight against no weight and against the paper's. Bars are 95% intervals.
  {% if study.judged and study.fresh %} The data sets marked † are fresh. {% endif %}
chi-lda: chi-lda against the two models that differ from it in the weight alone.
idf-control: >-
  Dep-LDA with IDF weights, against no weight and against chi-lda: the mean gain over the data sets, and on how many of them
  F1 goes significantly up or down. Holm's correction is within each group of sets.
idf-control-differences: Dep-LDA with IDF weights, against no weight and against chi-lda.
chi-lda-rivals: chi-lda's F1 against the SVM's and L-LDA's, on the fresh data sets.
tuned-lda-against-published: >-
  tuned-lda against the published WD-LDA. The paper's splits and cutoff aren't ours, so these gaps
  have no interval. {{ spread }}.
fused-against-published: >-
  fused against the best published figure. These gaps have no interval either. {{ spread }}.
ablation: >-
  Each part's mean gain over the data sets, and on how many of them F1 goes significantly up or down.
  The svm-only variant is fused without its topic model: the decision stage alone, on an SVM with
  damped counts, the word weight and a squared loss.
ablation.svg: What each part adds to Micro-F1. Bars are 95% intervals.
ablation-differences: What each part adds.

other-runs: Further runs. {{ spread }}.
other-runs-differences: Each variant against its method.
variants: The study's own variants. {{ spread }}.
variants-differences: Each variant against its method.

own-verdicts: >-
  A cell is one metric on one data set; for and against count the significant ones. A claim holds if
  most cells are for it and none against, and does not hold if more are against it than for it. The
  evidence is firm if more than half of the cells are significant in the verdict's direction. Where a claim
  does not hold but only weakly, the table says "leans against" or, if at most a quarter of the cells are
  against it, "little evidence".
comparison: >-
  The claim that {{ about }}. How much better the first method is than the second; in a loss, how much lower. On random splits and on
  folds the test is the corrected resampled t-test, and on a fixed split a paired bootstrap. The p-values have Holm's correction over this table,
  and the level is {{ LEVEL }}.
comparisons.svg: Each comparison's differences, with 95% intervals.
across: >-
  {{ about }}: each method's mean on each data set, with the best in bold. Ranks are over the sets that have every method.
wilcoxon: >-
  {{ about }}: Wilcoxon's two-sided signed-rank test on the data sets' means, with Holm's correction over the pairs. Bold is
  significant at {{ LEVEL }}, which for three methods or more also takes a significant Friedman's test.
ranks.svg: >-
  Critical-difference diagram. A bar joins methods of which no pair differs significantly. That doesn't show
  that they are equal.
chosen: >-
  The parameters that were best in a three-fold cross-validation of the training part, and on how many splits.
own-scores: >-
  Scores on {{ about }}. On random splits or folds, the mean ± the standard deviation over them. The last three measures need no cutoff, and a
  lower ranking loss is better.
