// Generated from the study's files. Edit the template, and not this.
#let title = "[Re] Supervised topic models with weighted words"
#set document(title: title, author: "The cflda project", date: none)
#set page(paper: "a4", margin: (x: 2.1cm, y: 2.1cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10pt, lang: "en", region: "gb")
#set par(justify: true, leading: 0.56em, spacing: 0.95em)
#set heading(numbering: "1.1")
#show heading: set block(above: 1.3em, below: 0.75em)
#show heading.where(level: 1): set text(size: 12.5pt)
#show heading.where(level: 2): set text(size: 10.5pt)
#show figure.caption: it => align(left, text(size: 8.5pt, it))
#show figure.where(kind: table): set figure.caption(position: top)
#show link: set text(fill: rgb("#0b4f8a"))
#set place(clearance: 1.1em)
#show ref: it => if str(it.target).starts-with("ref-") {
  link(it.target, context [\[#counter(figure.where(kind: "source")).at(it.target).first()\]])
} else { it }

#let drawing(path, caption) = figure(image(path, width: 100%), caption: caption, placement: auto)
// Long headings wrap, or they would squeeze the columns of text.
#let narrow(heading) = context if measure(heading).width > 4.8em.to-absolute() {
  box(width: if measure(heading).width > 10em.to-absolute() { 8em } else { 4.2em }, heading)
} else { heading }
#let data-table(text-columns, caption, header, ..rows) = figure(
  {
    set text(size: 8pt)
    set par(justify: false)
    table(
      columns: header.len(),
      stroke: none,
      inset: (x: 3.5pt, y: 2.6pt),
      align: (x, _) => horizon + if x < text-columns { left } else { right },
      table.hline(stroke: 0.7pt),
      ..header.slice(0, text-columns), ..header.slice(text-columns).map(narrow),
      table.hline(stroke: 0.4pt),
      ..rows.pos().flatten(), table.hline(stroke: 0.7pt),
    )
  },
  kind: table, caption: caption, placement: auto,
)

#text(size: 9pt, tracking: 0.06em, fill: luma(90))[REPLICATION / MACHINE LEARNING]
#v(-0.5em)
#text(size: 19pt, weight: "bold", title)
#v(-0.6em)
#text(size: 11pt)[The cflda project]

#block(fill: luma(246), inset: 10pt, width: 100%)[
  #set text(size: 9.5pt)
  *Abstract.* Zou, Ouyang and Li @ref-zou propose to count each word by how few labels it occurs with,
  and report that this weight improves two supervised topic models for multi-label text on every data set.
  We implemented their models and baselines from the text, and ran them on 6 of their
  7 data sets.

  + At the paper's stated settings, and under our reading of what it leaves open (for one, Gibbs models average many samples), the weight lowers F1 by
    0.028 on average (by data set, −0.053 to −0.003).
    A test that we added afterwards rules out a gain as large as the published one in 13 of the 24 comparisons for which the paper has a figure, 4 of them on a data set whose labels are faulty in our copy.
  + The weight can help.
    With a single Gibbs sample, which the paper's text allows, and our other choices unchanged, it changes the Gibbs models' F1 by +0.009 (−0.002 without medical), with gains on some sets and losses on others.
    It also gains on average if the models are smoothed far more than the paper states, but less than that smoothing costs.
    We looked for this after our first results.
  + We reproduce 31 of 84 published scores to within 0.03. Of the rest, ours are
    higher in 42 and lower in 11.
    Of the higher ones, 14 are on the faulty data set, and repairing it widens those gaps.

  We had neither the authors' code nor their splits, so these results are about our understanding of the
  text.
]

= Introduction

A document can have several labels at once, and supervised topic models explain such a document as a
mixture of its labels' words. Labeled LDA (L-LDA) @ref-ramage gives each label one distribution over
words. Dependency-LDA @ref-rubin adds a second topic model over the labels, so that labels which occur
together support each other. Both count every word alike.

Zou, Ouyang and Li @ref-zou observe that a word which occurs with few labels says more about them than
one which occurs with all. They turn this into a weight, put it into both models, and report a gain on
every data set that they try. The idea is simple and cheap, and it applies to any model that counts
words, which makes it worth knowing when it works.

We set out to reproduce their Tables 2 to 7 and to judge each claim that they draw from them. The
paper's experiments used in-house programs, and it has no room for every detail of them. Where we
differ, we can't tell a difference in such a detail from a mistake on either side. What we can do is
name the details that matter, and show how the conclusions move with them. This article has had no
outside review, and we have not been in contact with the paper's authors.

= The method, and what it leaves open

== The models

Of $C$ labels, let word $w$ occur in the training documents of $"CF"(w)$. The paper's Eq. (2) gives
each of its tokens the weight
$ lambda(w) = eta log(C / ("CF"(w))) + gamma, $
and every count in the models becomes a sum of such weights. A Gibbs sampler for a test document $d$
then gives a token of $w$ the label $c$ with probability proportional to
$phi.alt_(c,w) ("SN"_(d,c) + alpha_(d,c))$. Here $phi.alt_c$ is the label's distribution over words,
$"SN"_(d,c)$ is the weight of the document's other tokens with that label, and $alpha_(d,c)$ is a
prior: constant in L-LDA, and drawn from the upper topics in Dependency-LDA (Dep-LDA). The document's
scores $theta_d$ are its normalised $"SN"_d + alpha_d$: the share of its words that each label gets.
Each $phi.alt_c$ is smoothed by adding a count $beta$ to every word.

WL-LDA is L-LDA with the weight, trained variationally (WL-LDA#sub[V]) or by Gibbs sampling
(WL-LDA#sub[G]). WD-LDA is Dependency-LDA with it. The paper's L-LDA is Gibbs-trained, so to judge the weight
alone we add L-LDA#sub[V], which is WL-LDA#sub[V] without it. The baselines are one-against-the-rest SVMs and
RAkEL @ref-rakel with C4.5 trees, both on TF-IDF. We take $eta$, $gamma$ and all priors from the paper.
Our samplers are tested against posteriors enumerated on tiny corpora, and our Dependency-LDA against
the scores of its authors' own program.

== Data and settings

The data sets are web pages from two Yahoo directories (yahoo-arts, yahoo-health), radiology reports
(medical), e-mail (enron), news (rcv1subset1), and users' tags of publications (bibtex) and of web pages
(bookmarks). rcv1subset1 comes as TF-IDF values, from which counts can't be recovered. The topic models get one
token for each non-zero value, and the baselines get the values.

Gibbs-trained L-LDA takes 64 training sweeps and 8 test sweeps, and Dep-LDA 16 and 32. Both run 8 training
chains and 16 test chains, and average the later half of the sweeps. Dep-LDA's upper topics take 64 sweeps of 2
chains. The variational models take 8 training and 32 test iterations. In the paper's Eq. (14), we give each
of a training document's labels the prior $eta_d slash |y_d|$, as Rubin et al. do; taken literally, the
paper's settings would divide by $|y_d|$ twice. Micro-F1 pools all decisions, and Macro-F1 is the mean of each label's
F1. A label that no test document has or is given scores 0 in it, where Mulan @ref-mulan scores 1.

== Readings

We call a complete set of answers to what the paper leaves open a _reading_. Our _headline_ reading
was fixed before the study, but after a pilot on the same data sets. Four of its choices proved open
enough to vary. We added the alternatives after seeing the first results, and fixed them before they
were run. All combinations are reported, and none replaces the headline.

/ Samples.: The equations for $phi.alt$ and $theta$ are printed on the counts of one state of one
  chain, and the paper gives no numbers of sweeps or chains. The headline averages over chains and
  sweeps, as Rubin et al. @ref-rubin average over samples. The alternatives take $phi.alt$ from the
  last state of one chain, and $theta$ from the last states of a few
  (1 or 4).
/ Logarithm.: The weight names no base. The headline's is natural. Another base only rescales $eta$,
  but base ten takes the paper's $eta$ for WL-LDA below the grid that it explores.
/ Vocabulary.: The paper gives no vocabulary sizes, and the weight is largest for the rarest words.
  The headline keeps every word of the labelled training documents, and the alternative drops those
  in very few.
/ Cutoff.: The paper doesn't say how $theta$ becomes a set of labels. The headline gives each label
  to as many test documents as its training frequency predicts (_proportional_, after Rubin et al.).
  The alternatives are one cut for all scores (_global_), the same number of labels for each document
  (_top-k_), and each document's true number (_true-count_), which reads the test labels.

== Judging a claim

As in the paper, each data set is split at random 10 times, with
66% of the documents for training. All methods share the splits, and
vocabulary and weights come from the training part alone. A _cell_ is one comparison, in one metric, on
one data set. Splits overlap, so we test a cell's paired differences with the corrected resampled
$t$-test @ref-nadeau, at 0.05 after Holm's correction @ref-holm over the claim's cells.

A claim _holds_ if most of its cells are significantly for it and none against, and _fails_ if more
are against it than for it. That rule was fixed beforehand, but it lets a claim fail on a single cell.
So we call a verdict _firm_ only if more than half of the cells are significant in its direction, and
_weak_ otherwise. "Competitive" is taken to mean less than 0.02 behind.

After the results we added a test of each cell against the paper's gap, in place of zero. That gap is an estimate
too, so this is Welch's test with the corrected variance on both sides. The paper's side has the variances of
its two figures added, or the variance of our own differences where that is larger or the paper gives none.

= Results

== The headline reading

@fig-weight-effect sets each weighted model against the same model without the weight.
With Holm's correction over all 36 comparisons on the paper's sets, the weight is significantly
better in none and worse in 18.
By data set, its mean effect is −0.053 on medical, −0.052 on rcv1subset1, −0.042 on yahoo\-arts, −0.010 on enron, −0.007 on bibtex and −0.003 on yahoo\-health.

#data-table(3, [The paper's claims. For and against count the significant cells, and wins those whose mean gap is positive. By our rule a claim holds if most cells are for it and none against, and does not hold if more are against it than for it. That is firm if more than half of the cells are significant in its direction. Where it does not hold but only weakly, the table says "leans against" or, if at most a quarter of the cells are against it, "little evidence". The last two columns count the readings that give the same verdict by the rule, and those that give it firmly. The variational models are only in the readings that average many samples. The claims about the weight compare models that differ in nothing else. "WL\-LDA beats L\-LDA" is the paper's own comparison, half of which also changes the inference.],
  ([Claim], [Verdict], [Evidence], [Mean gap], [Cells], [For], [Against], [Wins here], [Wins in the paper], [Readings that agree], [Firmly],),
  ([The weight helps L\-LDA], [Leans against], [weak], [−0.029], [24], [0], [11], [3 of 24], [12 of 12], [40 of 48], [0 of 48],),
  ([The weight helps Dependency\-LDA], [#strong[Does not hold]], [firm], [−0.027], [12], [0], [8], [1 of 12], [12 of 12], [34 of 48], [8 of 48],),
  ([The weight helps rare labels], [Little evidence], [weak], [−0.005], [18], [0], [2], [9 of 18], [–], [22 of 48], [0 of 48],),
  ([WL\-LDA beats L\-LDA], [#strong[Does not hold]], [firm], [−0.034], [24], [0], [14], [2 of 24], [24 of 24], [40 of 48], [6 of 48],),
  ([WD\-LDA gains more where there are more labels], [Not testable], [–], [−0.016], [2], [0], [1], [0 of 2], [1 of 2], [–], [–],),
  ([Variational WL\-LDA beats Gibbs in Micro\-F1], [#strong[Does not hold]], [firm], [−0.032], [6], [0], [5], [0 of 6], [5 of 6], [16 of 16], [10 of 16],),
  ([WL\-LDA is competitive with SVM and RAkEL (different cutoffs: proportional against native)], [Leans against], [weak], [−0.055], [48], [1], [21], [11 of 48], [12 of 48], [48 of 48], [35 of 48],),
  ([WD\-LDA beats SVM and RAkEL (different cutoffs: proportional against native)], [Leans against], [weak], [−0.026], [24], [2], [9], [10 of 24], [20 of 24], [47 of 48], [28 of 48],),
  ([WD\-LDA beats them with feature selection too (different cutoffs: proportional against native)], [#strong[Does not hold]], [firm], [−0.067], [12], [0], [7], [1 of 12], [10 of 12], [48 of 48], [48 of 48],),
  ([The best η is 2 or 3], [Little evidence], [weak], [−0.007], [9], [0], [2], [0 of 9], [7 of 9], [–], [–],),
  ([A large η hurts], [#strong[Mixed]], [weak], [\+0.008], [9], [3], [1], [6 of 9], [9 of 9], [–], [–],),
) <tab-verdicts>

We draw 11 claims from the paper. Under our headline reading, 4 firmly fail, 3 have weak evidence against them, 2 have little evidence either way, 1 is mixed and 1 is not testable. Testing that one needs a data set which we didn't run. Leaving out a single data set can make 2 of the firm verdicts weak. @tab-verdicts has them all.
The verdict on variational inference, and the readings that agree with it, are against a Gibbs sampler that averages many samples. Against one sample, WL\-LDA#sub[V]; is ahead on 5 of 6 data sets. In the two claims about SVM and RAkEL without feature selection, 30 of the cells against are in Micro\-F1 and none in Macro\-F1, and the paper calls WL\-LDA competitive with each in only 6 of its 14 settings. The paper makes its claim about rare labels for WL\-LDA. We extended it to WD\-LDA, which has 2 of the 2 cells against it.

With the proportional cutoff for every method, the best mean rank in Micro\-F1 goes to SVM; in the paper, to WD\-LDA. The best mean rank in Macro\-F1 goes to SVM; in the paper, to WD\-LDA. It goes to Dep\-LDA if each method keeps its headline cutoff, but that ranks the cutoffs too.

Our rule asks whether a gap is above zero, and 10 splits may be too few to show a small one. To find out, we put the paper's own gaps in the place of our means, and kept our noise. Of the 9 claims that can be tested this way, 1 would then hold. That a claim doesn't hold here therefore says little by itself, though a significant loss stands. A replication can better ask whether the paper's gap is ruled out under our reading: whether ours is significantly below it. Where that count and a verdict differ, we rest on the count. @tab-papers-gaps has both tests. The paper has a figure for 24 of our comparisons of the weight. Tested as one family, our gain is significantly below the paper's in 13 of those, and above it in none. For the two claims about η, our gap is significantly below the paper's in 6 and 9 of 9 cells.

#data-table(2, [Two tests that were added after the results, on the cells for which the paper has a figure. First, what our rule says if each cell's mean gap in F1 is the paper's and its noise is ours: the significant cells for and against, and how many a claim needs to hold. Second, the cells in which our gap is significantly below the paper's, above it, or neither, allowing for the noise of both. Holm's correction is within a row, so rows don't add up to a count over several claims.],
  ([Claim], [The rule, on the paper's gaps], [Cells], [For], [Against], [Needed], [Ours below], [Ours above], [Neither],),
  ([The weight helps L\-LDA], [Mixed], [12], [6], [0], [7], [6], [0], [6],),
  ([The weight helps Dependency\-LDA], [Mixed], [12], [4], [0], [7], [8], [0], [4],),
  ([WL\-LDA beats L\-LDA], [Mixed], [24], [7], [0], [13], [14], [0], [10],),
  ([Variational WL\-LDA beats Gibbs in Micro\-F1], [Mixed], [6], [2], [0], [4], [5], [0], [1],),
  ([WL\-LDA is competitive with SVM and RAkEL], [Little evidence], [48], [2], [4], [25], [17], [0], [31],),
  ([WD\-LDA beats SVM and RAkEL], [Mixed], [24], [1], [0], [13], [9], [0], [15],),
  ([WD\-LDA beats them with feature selection too], [Mixed], [12], [1], [0], [7], [8], [0], [4],),
  ([The best η is 2 or 3], [Mixed], [9], [1], [0], [5], [6], [0], [3],),
  ([A large η hurts], [Holds], [9], [9], [0], [5], [9], [0], [0],),
) <tab-papers-gaps>

#drawing("figures/weight-effect.svg", [The class\-frequency weight's effect under the headline reading. Each point is a weighted model's F1 less its plain form's, with a 95% interval; right of zero the weight helps. Significance is after Holm's correction over all 36 cells, which is stricter than one interval, or than a verdict's correction over its own claim. Data sets marked † aren't the paper's, and are a family of their own.]) <fig-weight-effect>

The paper finds its best $eta$ near the values that it recommends, and a fall beyond them. We
extended its grid downwards, and @fig-eta-curves has our curves beside its own. From η \= 1 to 8 our Micro\-F1 changes by −0.013 on the mean of 3 data sets (−0.031 on enron to \+0.008 on yahoo\-arts); in the paper, by −0.077\.

#drawing("figures/eta-curves.svg", [Micro\-F1 against η. A band is one standard deviation over the splits. Dashed lines are the paper's Table 7\.]) <fig-eta-curves>

== The other readings

In L\-LDA, the weight's mean effect on F1 runs from −0.032 to \+0.011 over 48 readings, and it wins more significant cells than it loses in 5 of them (5 with 1 sample). Without medical, the highest is −0.003, and the mean of those with one sample −0.015\. In Dependency\-LDA, the weight's mean effect on F1 runs from −0.034 to \+0.022 over 48 readings, and it wins more significant cells than it loses in 9 of them (7 with 1 sample, 2 with 4 samples). Without medical, the highest is \+0.010, and the mean of those with one sample \+0.000\. Under no reading does the claim hold, which says little: in our headline's noise, the paper's own gains wouldn't make it hold either. @tab-readings-by-choice shows which choices move it, and the longer report draws
every reading as a specification curve @ref-simonsohn.

#data-table(2, [The weight's mean effect on F1 over the readings that make a choice, and how many of them have more significant cells for the weight than against it.],
  ([Choice], [Value], [The weight helps L\-LDA], [Readings for it], [The weight helps Dependency\-LDA], [Readings for it],),
  ([Samples], [averaged], [−0.021], [0 of 16], [−0.024], [0 of 16],),
  ([], [1], [−0.002], [5 of 16], [\+0.009], [7 of 16],),
  ([], [4], [−0.011], [0 of 16], [−0.004], [2 of 16],),
  ([Base], [e], [−0.006], [5 of 24], [−0.003], [9 of 24],),
  ([], [10], [−0.017], [0 of 24], [−0.010], [0 of 24],),
  ([Least documents], [1], [−0.015], [1 of 24], [−0.010], [3 of 24],),
  ([], [5], [−0.008], [4 of 24], [−0.002], [6 of 24],),
  ([Cutoff], [proportional], [−0.010], [1 of 12], [−0.006], [3 of 12],),
  ([], [top\-k], [−0.011], [1 of 12], [−0.008], [1 of 12],),
  ([], [global], [−0.013], [2 of 12], [−0.003], [3 of 12],),
  ([], [true\-count], [−0.013], [1 of 12], [−0.009], [2 of 12],),
) <tab-readings-by-choice>

A cutoff could hide a better ranking, so we also measured the scores themselves. In average precision, ranking loss and macro AUC, which need no cutoff, the weight is significantly better in 2 of 54 cells and worse in 28\. With one sample it is better in 6 of 36 (4 of them on bibtex) and worse in 2 (2 of them on rcv1subset1).

The cutoff may hide something else. Dep\-LDA learns topics over the labels: which are common, and which occur together. To see what they add, we made every topic uniform. Under the headline cutoff the learned topics are worth \+0.017 in Micro\-F1 on the mean, and under top\-k \+0.070\. The first is \+0.082 on yahoo\-health, and at most \+0.013 elsewhere. On yahoo\-arts, medical, enron, rcv1subset1 and bibtex they add nothing significant under the first, and \+0.010 to \+0.189 under the second. A likely reason, which we didn't test, is that the headline cutoff gives each label as often as it occurs in training, and so hands every model the labels' frequencies.

== Why one sample differs

The paper writes its Gibbs equations for one state, and doesn't say whether it averages states. With φ and θ from one sample, and our other choices unchanged, the weight raises Micro\-F1 significantly in 4 of 12 comparisons (on yahoo\-health, medical and bibtex) and lowers it in 3 (on yahoo\-arts and rcv1subset1). With many samples averaged, as in our headline, it raises it in none and lowers it in 8\. Over both F1 measures, its mean effect with one sample is \+0.009, from −0.029 on yahoo\-arts to \+0.063 on medical, without which it is −0.002\. Before the run we stated two explanations. The weight may make one noisy sample
lean on a few telling words, in which case its effect should fall as samples are averaged. Or one
sample's whole counts may tie often, and the weights may do no more than break the ties.

@fig-effect-by-samples tests the first. From one sample to the averaged estimate, the weight's effect on Micro\-F1 falls significantly in 7 of 12 cells and rises in 0\. That fits the guess that the weight makes up for sampling noise. Averaging by itself moves the plain models' Micro\-F1 by \+0.029 to \+0.237\.

#drawing("figures/effect-by-samples.svg", [The weight's effect against the number of samples averaged. Numbers are last states of so many test chains, with φ from the last state of one training chain. The last point averages φ too. Bars are 95% intervals, and the other choices are the headline's.]) <fig-effect-by-samples>

To test the second, we reordered only the equal scores of the plain model. Where the weight helps one sample significantly, it gains \+0.035 in Micro\-F1 on the mean. Using the weighted scores only to break the plain model's ties gains \+0.000, and breaking them by the true labels \+0.000\. So under the proportional cutoff ties don't explain the gain. Over all cutoffs and cells, breaking ties by the weighted scores gains most under true\-count, for L\-LDA on medical: \+0.032, where the weight gains \+0.058\.

A third possibility is that our chains stop too early. We ran the chains 4 times as long as the study does, on the first split, and followed their log\-likelihood. In training, what is left to change after the study's sweeps is within the range of the chains in 10 of 24 traces, and at most 0.067 a token. So most traces are still moving when training stops. In testing, what is left to change after the study's sweeps is within the range of the chains in 19 of 24 traces, and at most 0.010 a token. With the longer training, the weight's effect on Micro\-F1 moves by −0.004 to \+0.019, and changes sign in 1 of 12 cells.

#place.flush()
= The published figures

== Where we agree and where we differ

The sizes that we compute from the data agree with the paper's on 6 of 6 data sets.
@tab-beside-published sets our scores beside the published ones. Of the 84 scores in the paper's Tables 4 and 5 that we ran, ours are more than 0.03 higher in 42, more than that lower in 11, and close in 31\. The mean absolute gap to the paper's scores is 0.060\. The widest is −0.265, in WL\-LDA#sub[V];'s Micro\-F1 on medical. By method, the mean absolute gap is 0.060 for WL\-LDA#sub[V];, 0.054 for WL\-LDA#sub[G];, 0.078 for L\-LDA, 0.058 for WD\-LDA, 0.069 for Dep\-LDA, 0.063 for SVM and 0.042 for RAkEL.

#data-table(2, [Our mean scores under the headline reading, with the paper's in brackets.],
  ([], [Data set], [WL\-LDA#sub[V];], [WL\-LDA#sub[G];], [L\-LDA], [WD\-LDA], [Dep\-LDA], [SVM], [RAkEL],),
  ([Micro\-F1], [yahoo\-arts], [.397 (.451)], [.411 (.437)], [.456 (.412)], [.440 (.468)], [.466 (.454)], [.512 (.435)], [.440 (.446)],),
  ([], [yahoo\-health], [.575 (.603)], [.590 (.591)], [.590 (.578)], [.648 (.626)], [.664 (.616)], [.726 (.617)], [.658 (.614)],),
  ([], [medical], [.530 (.795)], [.599 (.782)], [.659 (.769)], [.599 (.805)], [.656 (.792)], [.783 (.791)], [.769 (.793)],),
  ([], [enron], [.449 (.393)], [.456 (.401)], [.476 (.381)], [.471 (.523)], [.491 (.514)], [.570 (.526)], [.553 (.554)],),
  ([], [rcv1subset1], [.297 (.257)], [.363 (.248)], [.402 (.232)], [.364 (.269)], [.416 (.248)], [.426 (.258)], [.381 (.239)],),
  ([], [bibtex], [.339 (.376)], [.360 (.369)], [.368 (.361)], [.367 (.411)], [.385 (.375)], [.443 (.398)], [.407 (.404)],),
  ([Macro\-F1], [yahoo\-arts], [.290 (.302)], [.296 (.306)], [.338 (.287)], [.323 (.322)], [.351 (.318)], [.342 (.301)], [.284 (.314)],),
  ([], [yahoo\-health], [.343 (.271)], [.349 (.269)], [.337 (.218)], [.385 (.319)], [.377 (.310)], [.377 (.288)], [.315 (.289)],),
  ([], [medical], [.313 (.341)], [.329 (.334)], [.351 (.329)], [.332 (.356)], [.352 (.324)], [.340 (.358)], [.259 (.369)],),
  ([], [enron], [.172 (.123)], [.193 (.127)], [.196 (.094)], [.200 (.149)], [.211 (.113)], [.173 (.142)], [.173 (.147)],),
  ([], [rcv1subset1], [.217 (.136)], [.227 (.132)], [.262 (.131)], [.238 (.142)], [.296 (.133)], [.231 (.139)], [.214 (.137)],),
  ([], [bibtex], [.271 (.272)], [.290 (.283)], [.298 (.221)], [.307 (.301)], [.329 (.293)], [.312 (.282)], [.279 (.268)],),
) <tab-beside-published>

How much of this can the open choices explain? Of the paper's 60 figures for topic models, 26 lie inside our range over the readings that don't read the test labels, 20 above it and 14 below (10 of those on rcv1subset1). With the true\-count cutoff too, 32 lie inside. Of its 30 in Micro\-F1, 5 (on yahoo\-arts and medical) can't be reached from our scores by thresholds on each label, even chosen on the test labels.
That points to a difference before the cutoff, in the data or in the model, or
to a cutoff that works by document. It is no evidence of an error in the paper.

One data set needs a check of its own. On rcv1subset1, a linear SVM scores 0.661 Micro\-F1 within the file's first 3,000 documents or within the rest, and 0.107 from one part to the other. With the later part's labels moved one column to the right, it scores 0.657 within a part and 0.649 across. So the later labels stand one column too far left in the file as distributed. That file is mldr.datasets' rcv1sub1.rda, which the verdicts use as it is. We have not seen Mulan's copy, which the paper cites, and don't know whether it has the fault. The move changes the methods' Micro\-F1 by \+0.159 to \+0.333\. That takes every score further from the paper's, so those gaps don't come from our copy being faulty and the paper's sound. In our copy of rcv1subset1, half of the documents have misaligned labels. That set gives 14 of the 42 scores that are higher than the paper's, and 4 of the 13 gains that we rule out. On a repaired copy the weight changes F1 by −0.041\.

== Smoothing

From here on we look for settings that give the paper's figures. That search is the one place where we aim at them. It is post hoc, it enters no verdict, and it can't show what the authors did: a setting that fits is one possibility among many, and the difference may as well lie in our own programs. Its rules were fixed before its run, but after trials on a few splits.

The paper gives β as 0.01, and no reading varies it. We ran the four Gibbs\-trained models at 7 values of it. These runs find θ by expected counts, which is quicker than sampling. At β \= 0.01 and 1 the sampler also scored the same fits, on 3 splits. The two differ by 0.004 in a mean F1 on average, and by 0.036 at most. The weight's mean gain differs between them by 0.004 at most.

From β \= 0.01 to 1, the weight's mean gain in Micro\-F1 goes from −0.033 to \+0.004 (the paper has \+0.017), while the plain models go from 0.504 to 0.477 (0.478). Its mean gain in Macro\-F1 goes from −0.022 to \+0.035 (the paper has \+0.022), while the plain models go from 0.309 to 0.244 (0.231). Without rcv1subset1, whose Micro\-F1 falls most, β \= 1 takes the plain models' Micro\-F1 further from the paper's 0.525 (from 0.524 to 0.515), and their Macro\-F1 nearer to the paper's 0.251 (from 0.316 to 0.273). At β \= 3 the weight is ahead in 24 of 24 comparisons, significantly in 17, but the plain models are down to 0.449 and 0.207\. Larger counts by themselves dilute the smoothing, so we also gave every word the weight's mean. At β \= 1 that flat weight gains \+0.006 in Micro\-F1 and \+0.010 in Macro\-F1, against the real one's \+0.004 and \+0.035\. Without rcv1subset1, the gains in Macro\-F1 are \+0.010 and \+0.024\. @fig-effect-by-beta has the curves.

#drawing("figures/effect-by-beta.svg", [The weight against the smoothing β, post hoc. Above are the means of L\-LDA and Dep\-LDA over the data sets, with and without the weight. Beneath is the weight's gain on each set and, in black, on the mean.]) <fig-effect-by-beta>

@tab-heavy-smoothing-by-set shows each data set. At β \= 1, on the mean of the two models, the weight lowers Micro\-F1 on 4 of 6 data sets, and without rcv1subset1, where it does best, its mean gain is −0.008\. It lowers Macro\-F1 on 1 of 6 data sets, and without rcv1subset1, where it does best, its mean gain is \+0.024\. The mean hides gaps that cancel: set by set, our plain models' Micro\-F1 differs from the paper's by −0.139 (Dep\-LDA on medical) to \+0.096 (L\-LDA on enron).

#data-table(2, [Each data set at β \= 1, post hoc: each plain model's F1, and what the weight adds to it. The paper's figures, for which it states β \= 0.01, are in brackets.],
  ([], [Data set], [L\-LDA], [The weight's gain], [Dep\-LDA], [The weight's gain],),
  ([Micro\-F1], [yahoo\-arts], [0.439 (0.412)], [−0.014 (\+0.025)], [0.465 (0.454)], [−0.018 (\+0.014)],),
  ([], [yahoo\-health], [0.572 (0.578)], [\+0.023 (\+0.013)], [0.665 (0.616)], [−0.013 (\+0.010)],),
  ([], [medical], [0.655 (0.769)], [−0.016 (\+0.013)], [0.653 (0.792)], [−0.003 (\+0.013)],),
  ([], [enron], [0.477 (0.381)], [−0.010 (\+0.020)], [0.495 (0.514)], [−0.003 (\+0.009)],),
  ([], [rcv1subset1], [0.268 (0.232)], [\+0.059 (\+0.016)], [0.301 (0.248)], [\+0.071 (\+0.021)],),
  ([], [bibtex], [0.328 (0.361)], [\+0.006 (\+0.008)], [0.405 (0.375)], [−0.029 (\+0.036)],),
  ([Macro\-F1], [yahoo\-arts], [0.289 (0.287)], [\+0.027 (\+0.019)], [0.314 (0.318)], [\+0.011 (\+0.004)],),
  ([], [yahoo\-health], [0.237 (0.218)], [\+0.096 (\+0.051)], [0.309 (0.310)], [\+0.045 (\+0.009)],),
  ([], [medical], [0.311 (0.329)], [\+0.024 (\+0.005)], [0.324 (0.324)], [\+0.025 (\+0.032)],),
  ([], [enron], [0.180 (0.094)], [\+0.021 (\+0.033)], [0.200 (0.113)], [\+0.011 (\+0.036)],),
  ([], [rcv1subset1], [0.081 (0.131)], [\+0.083 (\+0.001)], [0.115 (0.133)], [\+0.098 (\+0.009)],),
  ([], [bibtex], [0.231 (0.221)], [\+0.016 (\+0.062)], [0.336 (0.293)], [−0.036 (\+0.008)],),
) <tab-heavy-smoothing-by-set>

The fair test of the weight lets each model choose β on held\-out training documents. The weight then changes Micro\-F1 by −0.019, with a significant gain in 0 of 12 cells and a loss in 4\. It changes Macro\-F1 by −0.021, with a significant gain in 0 of 12 cells and a loss in 4\. The significant losses are all on rcv1subset1 and bibtex. On the other sets the mean is −0.010\. In 34% of their choices the weighted models take our largest β, 3, so a larger one might suit them better.

== Protocols

A protocol is one way in which the experiment may have been run: a choice of the training documents, of β (0.01, 0.1 or 1), of whether Dep\-LDA's prior β′ is for each label or a total, and of the cutoff. All of them average many samples. We ranked 96 protocols by their distance, the mean absolute gap to the figures of L\-LDA and Dep\-LDA alone. Those figures are fitted. We then ran all seven methods under the nearest protocols, so the other five methods are a test of the choice. The training documents are a random 66%, as stated; a random 34%; 1,000 documents, as in
Rubin et al.'s Yahoo splits; or the file's first 66%. This search is post hoc too.

Under the headline reading, 31 of 84 cells are within 0.03 of the paper's: 7 of the 24 that the search fits, and 24 of the other 60\. Under the one best protocol for all sets (the first 66%, β \= 0.1, top\-k), 36 are: 12 fitted, and 24 not. Under each set's own best, 43 are: 20 fitted, and 23 not. Without rcv1subset1, which gains most, those counts are 31, 32 and 35 of 70\. On rcv1subset1, training on the file's first documents crosses its misaligned labels, which may be why that fits. @fig-gaps-by-protocol shows every gap.

#drawing("figures/gaps-by-protocol.svg", [The gap to each published figure, in both F1 measures. The grey band is within 0.03\. Only the hollow points played a part in choosing a protocol.]) <fig-gaps-by-protocol>

@tab-nearest-protocols has each set's nearest protocol. Four figures are easy to fit with 96 protocols. So for each set we also gave the search 1,000 made\-up targets, drawn within 0.05 of the real one. It comes as near as it does to the real figures for 5% of those on yahoo\-arts, 5% on rcv1subset1, 13% on medical, 18% on enron, 40% on bibtex and 40% on yahoo\-health. The larger that share, the less a close fit says.
Under each set's best protocol, the mean gap of the five methods that weren't fitted is 0.053 (under the headline, 0.055). It shrinks on 4 of the 6 sets, and its change runs from −0.059 on rcv1subset1 to \+0.064 on bibtex. The weighted models mostly move with their plain forms, so SVM and RAkEL are the harder test, though only of a protocol that changes the training documents. Their gap is 0.051 (0.052). It goes from 0.025 to 0.016 on enron, from 0.120 to 0.045 on rcv1subset1 and from 0.022 to 0.099 on bibtex. Without rcv1subset1, the five methods' gap goes from 0.046 to 0.055, and that of these two from 0.039 to 0.052\. Without bibtex instead, they go from 0.062 to 0.047, and from 0.058 to 0.041\.

#data-table(2, [Each set's nearest protocol, by its choices that aren't the headline's; true\-count reads the test labels. Beside its distance in the search are the median distance to made\-up figures, and the share of those that the search comes as near to. The gaps go from the headline to that protocol, with the real samplers on all splits. A file's first part is one split, run with each seed.],
  ([Data set], [Nearest protocol], [Distance in the search], [To made\-up figures], [Made\-up as near], [Gap, fitted], [Gap, not fitted], [The weight wins],),
  ([yahoo\-arts], [β \= 0.1, β′ as a total, top\-k], [0.006], [0.015], [5%], [0.035 → 0.007], [0.029 → 0.048], [1 of 4],),
  ([yahoo\-health], [β \= 1, β′ as a total], [0.019], [0.022], [40%], [0.062 → 0.020], [0.054 → 0.047], [3 of 4],),
  ([medical], [β \= 0.1, true\-count], [0.015], [0.027], [13%], [0.074 → 0.007], [0.087 → 0.071], [2 of 4],),
  ([enron], [a random 34%, β \= 0.1, β′ as a total, top\-k], [0.016], [0.023], [18%], [0.080 → 0.019], [0.043 → 0.026], [2 of 4],),
  ([rcv1subset1], [the first 66%], [0.010], [0.020], [5%], [0.158 → 0.013], [0.100 → 0.041], [0 of 4],),
  ([bibtex], [1,000 documents, β \= 0.1, β′ as a total], [0.013], [0.015], [40%], [0.032 → 0.034], [0.019 → 0.084], [1 of 4],),
) <tab-nearest-protocols>

Under the protocol that the search chose for each set, 41 of 84 figures are more than 0.03 away. 15 of them are SVM's or RAkEL's, and 11 were close under the headline. By data set, there are 12 on bibtex, 8 on yahoo\-arts, 7 on yahoo\-health, 6 on rcv1subset1, 4 on medical and 4 on enron. On yahoo\-arts and bibtex, more are that far away than under the headline. The widest gap is in WL\-LDA#sub[V];'s Micro\-F1 on medical: 0.576 against 0.795\. Under those protocols the weight is ahead in 9 of 24 comparisons of the Gibbs\-trained models, and in all four on no data set. The paper has it ahead in all. So among these protocols, which have neither one sample nor a β above 1, the nearest don't give its gain from the weight.

== Two last leads

Two more guesses came from trials on a few splits. They are post hoc too, and the search ends with them.

SVM and RAkEL have no β, and we keep their own decisions. So on each data set we let their figures alone choose the training documents, and took the five topic models as the test. Their mean gap goes from the headline's 0.064 to 0.054 (without rcv1subset1, from 0.053 to 0.049), and 25 of their 60 figures are within 0.03, where 22 were (without yahoo\-health, 18 and 18). They come nearer on yahoo\-health, enron and rcv1subset1, and move away on yahoo\-arts and bibtex. By the means, the weight is then ahead in 2 of 24 comparisons of the Gibbs\-trained models (2 under the headline), and in all four on no data set. @tab-training-by-baselines has each set.

#data-table(2, [The training documents that bring SVM and RAkEL nearest to their figures, post hoc. Gaps are mean absolute gaps in both F1 measures: SVM's and RAkEL's are fitted, and the topic models' aren't. An arrow goes from the headline to this lead.],
  ([Data set], [Training documents], [Gap, fitted], [Gap, not fitted], [The weight wins, of 4],),
  ([yahoo\-arts], [a random 34%], [0.038 → 0.036], [0.027 → 0.028], [0 → 0],),
  ([yahoo\-health], [1,000 documents], [0.067 → 0.030], [0.051 → 0.026], [2 → 2],),
  ([medical], [the headline's], [0.040 → 0.040], [0.101 → 0.101], [0 → 0],),
  ([enron], [a random 34%], [0.025 → 0.016], [0.065 → 0.055], [0 → 0],),
  ([rcv1subset1], [1,000 documents], [0.120 → 0.039], [0.115 → 0.084], [0 → 0],),
  ([bibtex], [a random 34%], [0.022 → 0.022], [0.023 → 0.032], [0 → 0],),
) <tab-training-by-baselines>

Our four cutoffs adapt to the scale of θ, which the weight changes, and a fixed threshold doesn't. On each data set we took the threshold that brings a plain model nearest to its published figures, and gave it to that model's weighted forms, which are the test. Their mean gap goes from the headline's 0.057 to 0.083 (without medical, from 0.045 to 0.052), and 8 of their 36 figures are within 0.03, where 15 were. They come nearer on rcv1subset1, and move away on yahoo\-arts, yahoo\-health, medical, enron and bibtex. By the means, the weight is then ahead in 8 of 24 comparisons of the Gibbs\-trained models (2 under the headline), and in all four on rcv1subset1\. @tab-fixed-threshold has each set.
The paper's Table 7 is a second test. The change in Micro\-F1 from its least η to its greatest differs from the paper's by 0.064 on the mean under the headline, and by 0.089 with these thresholds. They are nearer in 5 of its 9 curves that we ran.

#data-table(2, [One fixed threshold on θ, post hoc and chosen on test scores. Gaps are mean absolute gaps in both F1 measures: L\-LDA's and Dep\-LDA's are fitted, and the three weighted models' aren't. An arrow goes from the headline to this lead.],
  ([Data set], [L\-LDA's \/ Dep\-LDA's threshold], [Gap, fitted], [Gap, not fitted], [The weight wins, of 4],),
  ([yahoo\-arts], [0.067 \/ 0.12], [0.035 → 0.004], [0.022 → 0.053], [0 → 0],),
  ([yahoo\-health], [0.056 \/ 0.11], [0.062 → 0.038], [0.045 → 0.061], [2 → 2],),
  ([medical], [0.035 \/ 0.031], [0.074 → 0.091], [0.118 → 0.240], [0 → 0],),
  ([enron], [0.026 \/ 0.026], [0.080 → 0.059], [0.055 → 0.061], [0 → 0],),
  ([rcv1subset1], [0.01 \/ 0.051], [0.158 → 0.015], [0.087 → 0.040], [0 → 4],),
  ([bibtex], [0.029 \/ 0.012], [0.032 → 0.009], [0.017 → 0.045], [0 → 2],),
) <tab-fixed-threshold>

= Another weight

Class frequency counts labels but not evidence: a word that was seen once can hardly help having few
labels. The paper's Eq. (2) weighs the rarest words more than the commonest on 6 of 6 data sets. Words in at most 5 training documents are 0% to 19% of the tokens, and 0% to 36% after weighting. A word seen in one document fits that document's label perfectly. On the 4 sets with such words, that label is right in 26% to 36% of the held\-out documents with the word. Set by set, that differs from guessing the commonest label by \+0.00 to \+0.13\. Those figures include the faulty rcv1subset1\. On its repaired copy they are 60% and \+0.25\.

We kept the paper's idea and changed its statistic. Our chi-lda is Dependency-LDA with
each word weighted by the root of its highest $chi^2$ over the labels, scaled so that the mean token
weighs one. That grows with the number of documents that bear a word out.
The idea isn't new. Debole and Sebastiani @ref-debole put χ² and other statistics of term selection in the place of IDF, and called that supervised term weighting.

Its weight was the best of three tried on the test parts of the paper's sets, so only fresh sets are independent evidence for it.
We therefore added data sets that the paper doesn't use. Nothing in this project was chosen on ohsumed, yahoo\-business, yahoo\-science and stackex\-cs. There the paper's weight changes F1 by −0.027 on the mean, with a significant gain in 0 of 24 cells and a loss in 15\.

In Micro\-F1, chi\-lda is ahead of both Dep\-LDA and WD\-LDA on 5 of 6 (significantly on 5) of the paper's data sets, and on 4 of 4 (significantly on 3) of the fresh ones. In Macro\-F1, chi\-lda is ahead of both Dep\-LDA and WD\-LDA on 5 of 6 (significantly on 3) of the paper's data sets, and on 4 of 4 (significantly on 3) of the fresh ones. All of this is under the
headline reading. On the 4 fresh sets, and by the means alone, chi\-lda trails the SVM with its own decisions in Micro\-F1 on 3 of them. It trails the SVM under the same cutoff in Micro\-F1 on 4 of them and in Macro\-F1 on 4 of them. It trails L\-LDA in Micro\-F1 on ohsumed.

Does the gain need the labels? As a control we gave Dep\-LDA IDF weights, scaled in the same way. On the paper's sets, they change F1 by −0.016 on the mean, and χ² differs from them by \+0.037: significantly better in 8 of 12 cells, and worse in none. Without medical, where that difference is greatest, the means are −0.007 and \+0.024\. On the fresh sets, they change F1 by \+0.001 on the mean, and χ² differs from them by \+0.028: significantly better in 6 of 8 cells, and worse in none. Without ohsumed, where that difference is greatest, the means are −0.003 and \+0.023\.

#data-table(1, [Dep\-LDA with IDF weights, against no weight and against chi\-lda: the mean gain over the data sets, and on how many of them F1 goes significantly up or down. Holm's correction is within each group of sets.],
  ([Comparison], [Micro\-F1], [Up \/ down \/ of], [Macro\-F1], [Up \/ down \/ of],),
  ([IDF − no weight, on the paper's sets], [−0.020], [0 \/ 3 \/ 6], [−0.012], [0 \/ 2 \/ 6],),
  ([χ² − IDF, on the paper's sets], [\+0.044], [5 \/ 0 \/ 6], [\+0.031], [3 \/ 0 \/ 6],),
  ([IDF − no weight, on the fresh sets], [\+0.000], [1 \/ 0 \/ 4], [\+0.002], [1 \/ 0 \/ 4],),
  ([χ² − IDF, on the fresh sets], [\+0.027], [3 \/ 0 \/ 4], [\+0.030], [3 \/ 0 \/ 4],),
) <tab-idf-control>

#place.flush()
= Limits

- Our readings are a few of many. The authors' programs may differ from all of them, and the splits
  certainly do. The share of readings that agree with a verdict is no probability: the readings are
  neither independent nor equally plausible.
- We did not run bookmarks, so the verdicts rest on the paper's other data sets.
- The verdicts include rcv1subset1, whose labels are faulty in our copy.
- We call a score close if it is within 0.03, which is more than the paper's usual gain from the weight.
- The alternative readings, the rule for a firm verdict and the control L-LDA#sub[V] came after the first
  results. The study of smoothing and the search of protocols came after those, and aim at the paper's figures.
  Then came the tests on the paper's own gaps, which allow for noise, but not for a reading that differs from ours.
  The two last leads and the control with IDF weights came last.
- Our numbers of sweeps were set by Micro-F1 on held-out training documents, and not by the traces.
- Our SVM is linear, and the paper names no kernel. Our RAkEL is our own implementation, tested against
  Weka's trees. Claims about these baselines depend on how strong they are.
- For the comparison with feature selection, the better selector is picked on test scores, as in the
  paper. That favours the baselines.
- The tests cover the variation between splits of a data set, and not between data sets. A cell that
  isn't significant doesn't show that there is no effect.

= Conclusion

Under our headline reading we could not reproduce a gain from the class-frequency weight in either
model.
With a single Gibbs sample and our other choices unchanged, the weight significantly raises at least one
model's Micro-F1 on yahoo\-health, medical and bibtex, and lowers it on yahoo\-arts and rcv1subset1.
With β at 1, and not at the paper's 0.01, and θ by expected counts, the weight changes Micro\-F1 by \+0.004 (−0.008 without rcv1subset1) and Macro\-F1 by \+0.035 (\+0.024 without rcv1subset1). By the means alone, its Micro\-F1 is still lower on 4 of 6 data sets. In mean Macro\-F1 it only wins back part of what so much smoothing loses. When each model chooses its β on training documents, which is the fair test, the weight changes F1 by −0.020: significantly up in none of 24 comparisons, and down in 8\. The significant losses are all on rcv1subset1 and bibtex. On the other sets the mean is −0.010\. In 34% of their choices the weighted models take our largest β, so a larger one might suit them better.

Why might the paper have found a gain everywhere? We can only guess, and these guesses came after our results. A program with a single sample or with more smoothing than it states might have seen gains on some data sets. One sample takes the plain models further from the paper's figures in 7 of 12 cells in Micro\-F1, and in 3 of 12 in Macro\-F1\. At worst, Dep\-LDA's Micro\-F1 on medical goes from 0.656 to 0.419, where the paper has 0.792\. The paper's plain models score 0.478 Micro\-F1 and 0.231 Macro\-F1 on the mean, and it has the weight ahead in 24 of 24 comparisons of them. With β \= 1 ours score 0.477 and 0.244, and it is ahead in 15\. With β \= 3 ours score 0.449 and 0.207, and it is ahead in 24\. Without rcv1subset1, whose Micro\-F1 falls most, β \= 1 takes the plain models' Micro\-F1 further from the paper's 0.525 (from 0.524 to 0.515), and their Macro\-F1 nearer to the paper's 0.251 (from 0.316 to 0.273). At β \= 1, single sets are −0.139 to \+0.096 from the paper's Micro\-F1\.
We would suggest that work on weighted topic models states its samples, its splits and its cutoff, tunes the
smoothing of each model that it compares, and reports a measure that needs no cutoff.

The cflda repository has the code, every score, and a longer report. One command runs the study and
builds this article from its files, and another checks the published files against the code. The report
names the machines that we used. The data sets are the work of those who
collected and labelled them, whom the repository credits, and come from Mulan @ref-mulan and
mldr.datasets.

#heading(numbering: none)[References]

#set text(size: 9pt)
#let source(body) = figure(kind: "source", supplement: [], body)
#show figure.where(kind: "source"): it => align(left, grid(
  columns: (1.8em, 1fr), [\[#it.counter.display()\]], it.body,
))
#show figure.where(kind: "source"): set block(spacing: 0.6em)

#source[Y.-P. Zou, J.-H. Ouyang and X.-M. Li. Supervised topic models with weighted words: multi-label
  document classification. _Frontiers of Information Technology & Electronic Engineering_, 2018.
  #link("https://doi.org/10.1631/FITEE.1601668")[doi:10.1631/FITEE.1601668].] <ref-zou>
#source[D. Ramage, D. Hall, R. Nallapati et al. Labeled LDA: a supervised topic model for credit
  attribution in multi-labeled corpora. _EMNLP_, 248–256, 2009.] <ref-ramage>
#source[T. N. Rubin, A. Chambers, P. Smyth et al. Statistical topic models for multi-label document
  classification. _Machine Learning_ 88, 157–208, 2012.] <ref-rubin>
#source[G. Tsoumakas, I. Katakis and I. Vlahavas. Random $k$-labelsets for multilabel classification.
  _IEEE Transactions on Knowledge and Data Engineering_ 23, 1079–1089, 2011.] <ref-rakel>
#source[C. Nadeau and Y. Bengio. Inference for the generalization error. _Machine Learning_ 52,
  239–281, 2003.] <ref-nadeau>
#source[S. Holm. A simple sequentially rejective multiple test procedure. _Scandinavian Journal of
  Statistics_ 6, 65–70, 1979.] <ref-holm>
#source[U. Simonsohn, J. P. Simmons and L. D. Nelson. Specification curve analysis. _Nature Human
  Behaviour_ 4, 1208–1214, 2020.] <ref-simonsohn>
#source[F. Debole and F. Sebastiani. Supervised term weighting for automated text categorization.
  _ACM Symposium on Applied Computing_, 784–788, 2003.] <ref-debole>
#source[G. Tsoumakas, E. Spyromitros-Xioufis, J. Vilcek et al. Mulan: a Java library for multi-label
  learning. _Journal of Machine Learning Research_ 12, 2411–2414, 2011.] <ref-mulan>
