# The findings in words, for the report and the article alike. Each is a Jinja template of one
# paragraph of Markdown, and sees the modules of ../findings/ by name. Line breaks don't count.

tally: >-
  {% set groups = [
    (Verdict.HOLDS, "firm", "firmly holds", "firmly hold"),
    (Verdict.HOLDS, "weak", "weakly holds", "weakly hold"),
    (Verdict.FAILS, "firm", "firmly fails", "firmly fail"),
    (LEANS_AGAINST, "weak", "has weak evidence against it", "have weak evidence against them"),
    (LITTLE_EVIDENCE, "weak", "has little evidence either way", "have little evidence either way"),
    (Verdict.MIXED, "weak", "is mixed", "are mixed"),
    (Verdict.NOT_SHOWN, "weak", "is not shown", "are not shown"),
    (Verdict.NOT_TESTABLE, "not testable", "is not testable", "are not testable"),
    (Verdict.UNTESTED, "", "has too few splits for a test", "have too few splits for a test"),
    (Verdict.NOT_RUN, "", "was not run", "were not run"),
  ] %}
  {% set parts = [] %}
  {% for verdict, firmness, one, several in groups if verdicts.tally[verdict, firmness] %}
  {% set n = verdicts.tally[verdict, firmness] %}
  {% set _ = parts.append(n ~ " " ~ (several if n > 1 else one)) %}
  {% endfor %}
  We draw {{ verdicts.claims | length }} claims from the paper. Under our headline reading,
  {{ parts | listing }}.

weight-answer: >-
  {% set family = verdicts.weight %}
  {% if not family.tested %} One split is too few to tell.
  {% elif family.worse > family.better %} Not at the paper's settings, as we read them.
  {% elif family.better > family.worse %} At the paper's settings it does, more often than not.
  {% else %} At the paper's settings there is no clear answer. {% endif %}
  We compare each weighted model with the same model without the weight. In
  {{ family | length | counted("such comparison") }}, the weight changes F1 by {{ family.mean | signed }} on
  the mean {%- if family.tested %}. It is significantly better in {{ family.better or "none" }}, and worse in
  {{ family.worse or "none" }}{% endif %}.

ruled-out: >-
  {% if power and power.weight %}
  {% set family = power.weight.against %}
  The paper has a figure for {{ family | length }} of our comparisons of the weight. Tested as one family, our gain is significantly below the paper's in
  {{ family.worse or "none" }} of those, and above it in {{ family.better or "none" }}.
  {% endif %}

power: >-
  Our rule asks whether a gap is above zero, and {{ study.scores.n_splits }} splits may be too few to show a small one.
  To find out, we put the paper's own gaps in the place of our means, and kept our noise. Of the
  {{ power.claims | length | counted("claim") }} that can be tested this way, {{ power.holding or "none" }} would then hold.
  {% if power.holding < power.claims | length %}
  That a claim doesn't hold here therefore says little by itself, though a significant loss stands.
  {% endif %}
  A replication can better ask whether the paper's gap is ruled out under our reading: whether ours is significantly below it.
  Where that count and a verdict differ, we rest on the count.

smoothing-answer: >-
  {% set heavy, chosen = smoothing.heavy, smoothing.chosen.effect %}
  {% if heavy %}
  With β at 1, and not at the paper's 0.01, the weight changes
  {% for name in BOTH %}
  {{ "and" if not loop.first }} {{ name | metric }} by {{ heavy.effect.where(metric=name).mean | signed }}
  {% endfor %}.
  {% if smoothing.sets.micro_f1.losses %}
  In Micro-F1 it still loses on {{ smoothing.sets.micro_f1.losses }} of {{ smoothing.datasets | length | counted("data set") }}.
  {% endif %}
  {% if heavy.plain.macro_f1 < heavy.weighted.macro_f1 < smoothing.chosen.plain.macro_f1 %}
  In Macro-F1 it only wins back part of what so much smoothing loses.
  {% endif %}
  {% endif %}
  When each model chooses its β on training documents, which is the fair test, the weight changes F1 by
  {{ chosen.mean | signed }} {%- if chosen.tested %}: significantly up in {{ chosen.better or "none" }} of
  {{ chosen | length | counted("comparison") }}, and down in {{ chosen.worse or "none" }}{% endif %}.

why: >-
  We can only guess, and these guesses came after our results.
  {% set heavy, noise = smoothing and smoothing.heavy, sampling and sampling.noise %}
  {% set guesses = [] %}
  {% if noise and noise.one.better > noise.averaged.better %}
  {% set _ = guesses.append("a single sample") %}
  {% endif %}
  {% if heavy and heavy.effect.mean > 0 %}
  {% set _ = guesses.append("more smoothing than it states") %}
  {% endif %}
  {% if guesses %}
  A program with {{ guesses | join(" or with ") }} might have seen gains on some data sets.
  {% else %} Nothing that we varied brings a gain. {% endif %}
  {% if heavy and smoothing.paper %}
  With β = 1 our plain models score {{ heavy.plain.values() | map("score") | join(" Micro-F1 and ") }}
  Macro-F1 on the mean, where the paper's score {{ smoothing.paper.plain.values() | map("score") | listing }}.
  {{ say("heavy-gaps") }}
  {% set wins = smoothing.curve.values() | map(attribute="effect.wins") | max %}
  {% set paper = smoothing.paper.effect %}
  {% if wins < paper.wins %}
  But the paper has the weight ahead in {{ paper.wins }} of {{ paper | length }} comparisons of these models, and
  no β gives us more than {{ wins }}.
  {% else %}
  The paper has the weight ahead in {{ paper.wins }} of {{ paper | length }} comparisons of these models, and
  so have we at β =
  {% for beta, point in smoothing.curve.items() if point.effect.wins >= paper.wins %}
  {{ "and" if not loop.first }} {{ beta | plain }}
  {% endfor %}.
  {% endif %}
  {% endif %}

protocols-answer: >-
  {% set best, own = protocols.fits.get("all-sets"), protocols.fits["own-set"] %}
  A post hoc search over {{ protocols.count }} ways to run the experiment
  {% if best %} brings that to {{ best.all.close }} with one way for all data sets, and to
  {% else %} brings that to {% endif %}
  {{ own.all.close }} with the best way for each set. Of those, {{ own.fitted.close }} are figures that the
  search aimed at.
  {% set before = protocols.fits.get("headline") %}
  {% if before and own.unfitted.close <= before.unfitted.close %}
  No more of the others are close than before, so the search doesn't explain the paper's scores.
  {% endif %}

post-hoc: >-
  This part looks for settings that give the paper's figures, so it is the one place where we aim at
  them. It is post hoc, it enters no verdict, and it can't show what the authors did: a setting that fits
  is one possibility among many, and the difference may as well lie in our own programs.

beta: >-
  The paper gives β as 0.01, and no reading varies it. We ran the four Gibbs-trained models at
  {{ smoothing.curve | length }} values of it.

heavy-smoothing: >-
  {% set light, heavy = smoothing.light, smoothing.heavy %}
  {% if light and heavy %}
  {% for name in BOTH %}
  {% set before, after = light.effect.where(metric=name), heavy.effect.where(metric=name) %}
  {{ "From β = 0.01 to 1, the weight's" if loop.first else "Its" }} mean gain in {{ name | metric }} goes from
  {{ before.mean | signed }} to {{ after.mean | signed }}
  {% if smoothing.paper %} (the paper has {{ smoothing.paper.effect.where(metric=name).mean | signed }}){% endif %},
  while the plain models go from {{ light.plain[name] | score }} to {{ heavy.plain[name] | score }}
  {% if smoothing.paper %} ({{ smoothing.paper.plain[name] | score }}){% endif %}.
  {% endfor %}
  {% endif %}

heavy-gaps: >-
  {% set sets = smoothing.sets.micro_f1.by_gap %}
  {% if sets | length > 1 %}
  {{ "The mean hides gaps that cancel: set" if sets[0].gap < 0 < sets[-1].gap else "Set" }} by set, our plain models'
  Micro-F1 differs from the paper's by {{ sets[0].gap | signed }} ({{ sets[0].method | method }} on {{ sets[0].dataset | text }}) to
  {{ sets[-1].gap | signed }} ({{ sets[-1].method | method }} on {{ sets[-1].dataset | text }}).
  {% endif %}

heavy-sets: >-
  {% for name in BOTH if smoothing.sets[name].without_best is not none %}
  {% set found = smoothing.sets[name] %}
  {{ "At β = 1, on the mean of the two models, the weight" if loop.first else "It" }} lowers {{ name | metric }} on {{ found.losses or "none" }} of
  {{ smoothing.datasets | length }} data sets, and without {{ found.best | text }}, where it does best, its mean gain is
  {{ found.without_best | signed }}.
  {% endfor %}
  {{ say("heavy-gaps") }}

flat-weight: >-
  {% if smoothing.heavy %}
  {% set shaped, flat = smoothing.heavy.effect.where(metric="macro_f1"), smoothing.heavy.flat.where(metric="macro_f1") %}
  Larger counts by themselves dilute the smoothing, so we also gave every word the weight's mean. At β = 1
  that flat weight gains {{ flat.mean | signed }} in Macro-F1
  {%- if shaped.mean > 0 %}, so most of the weight's gain comes from
  {{ "its size" if flat.mean > shaped.mean / 2 else "which words it favours, and not from its size" }}{% endif %}.
  {% endif %}

chosen-beta: >-
  {% set chosen = smoothing.chosen.effect %}
  The fair test of the weight lets each model choose β on held-out training documents.
  {% for name in BOTH %}
  {% set family = chosen.where(metric=name) %}
  {{ "The weight then" if loop.first else "It" }} changes {{ name | metric }} by {{ family.mean | signed }}
  {%- if family.tested %}, with a significant gain in {{ family.better }} of
  {{ family | length | counted("cell") }} and a loss in {{ family.worse }}{% endif %}.
  {% endfor %}
  {% if smoothing.heaviest.chosen %}
  In {{ smoothing.heaviest.chosen | percent }} of their choices the weighted models take our largest β,
  {{ smoothing.heaviest.beta | plain }}, so a larger one might suit them better.
  {% endif %}

expected-counts: >-
  {% set found = smoothing.agreement %}
  These runs find θ by expected counts, which is quicker than sampling. At β =
  {{ found.betas | map("plain") | listing }} the sampler also scored the same fits. The two differ by
  {{ found.mean_gap | score }} in a mean F1 on average, and by {{ found.widest_gap | score }} at most. The
  weight's mean gain differs between them by {{ found.gain_gap | score }} at most.

protocol: >-
  A protocol is one way in which the experiment may have been run: a choice of the training documents, of
  β, of whether Dep-LDA's prior β′ is for each label or a total, and of the cutoff. We ranked
  {{ protocols.count }} protocols by their distance, the mean absolute gap to the figures of L-LDA and Dep-LDA
  alone. Those figures are fitted. We then ran all seven methods under the nearest protocols, so the
  other five methods are a test of the choice.

protocol-counts: >-
  {% set ways = {
    "headline": "Under the headline reading",
    "all-sets": "Under the one best protocol for all sets (" ~ protocols.best | protocol ~ ")",
    "own-set": "Under each set's own best",
  } %}
  {% for stage, fit in protocols.fits.items() %}
  {{ ways[stage] }}, {{ fit.all.close }}
  {% if loop.first %} of {{ fit.all.count }} cells are within {{ CLOSE }} of the
  {{ "paper's" if study.judged else "planted ones" }}: {{ fit.fitted.close }} of the {{ fit.fitted.count }} that
  the search fits, and {{ fit.unfitted.close }} of the other {{ fit.unfitted.count }}.
  {% else %} are: {{ fit.fitted.close }} fitted, and {{ fit.unfitted.close }} not. {% endif %}
  {% endfor %}

nearest-protocols: >-
  Four figures are easy to fit with {{ protocols.count }} protocols. So for each set we also gave the search
  {{ DECOYS | counted("made-up target") }}, drawn within {{ DECOY_REACH }} of the real one.
  {% set special = protocols.sets | selectattr("made_up_as_near", "lt", LEVEL) | map(attribute="dataset") | list %}
  {% set easy = protocols.sets | rejectattr("dataset", "in", special) | map(attribute="dataset") | list %}
  {% if special %}
  On {{ special | names }}, it comes nearer to the real figures than to {{ (1 - LEVEL) | percent }} of those.
  {% endif %}
  {% if easy %}
  On {{ easy | names if special else "every set" }}, it comes as near to {{ LEVEL | percent }} or more of them, so a close fit there says little.
  {% endif %}

other-methods: >-
  {% set before, after = protocols.fits.get("headline"), protocols.fits["own-set"] %}
  Under each set's best protocol, the mean gap of the five methods that weren't fitted is
  {{ after.unfitted.gap | score }} {% if before %} (under the headline, {{ before.unfitted.gap | score }}){% endif %}.
  The weighted models move with their plain forms, so SVM and RAkEL are the harder test. Their gap is
  {{ after.baselines.gap | score }}
  {% if before and before.baselines.count %} ({{ before.baselines.gap | score }}){% endif %}.

unexplained: >-
  {% set own = protocols.fits["own-set"] %}
  {% if protocols.far %}
  Even under each set's best protocol, {{ protocols.far.total() }} of {{ own.all.count }} figures stay more
  than {{ CLOSE }} away, {{ protocols.far_baselines }} of them SVM's or RAkEL's. By data set, that is
  {% for name, n in protocols.far.most_common() %}
  {{ "and" if loop.last and not loop.first }} {{ n }} on {{ name | text }}{{ "," if loop.revindex > 2 }}
  {% endfor %}.
  {% set widest = protocols.widest %}
  The widest gap is in {{ widest.method | method }}'s {{ widest.metric | metric }} on {{ widest.dataset | text }}:
  {{ widest["own-set"] | score }} against {{ widest.published | score }}.
  {% else %} Under each set's best protocol, every figure is within {{ CLOSE }}. {% endif %}
  {% if study.judged %}
  {% set whole = protocols.sets | selectattr("weight_wins", "eq", 4) | map(attribute="dataset") | list %}
  Under those protocols the weight is ahead in {{ own.weight.wins }} of {{ own.weight.count }} comparisons of the Gibbs-trained
  models, and in all four on {{ whole | names if whole else "no data set" }}. The paper has it ahead in all.
  {% if own.weight.wins < own.weight.count * 0.75 %}
  So the protocols that come nearest to its plain models don't give its gain from the weight.
  {% endif %}
  {% endif %}

leads: >-
  Two more guesses came from trials on a few splits. They are post hoc too, and the search ends with them.

lead-outcome: >-
  {% if "headline" in lead.gaps %}
  Their mean gap goes from the headline's {{ lead.gaps.headline | score }} to {{ lead.gaps.lead | score }}, and
  {{ lead.tested_close_lead }} of their {{ lead.tested_cells }} figures are within {{ CLOSE }}, where
  {{ lead.tested_close_headline }} were. They come nearer on {{ lead.nearer | names if lead.nearer else "no data set" }}
  {%- if lead.further %}, and move away on {{ lead.further | names }}{% endif %}.
  {% else %}
  Their mean gap is {{ lead.gaps.lead | score }}, and {{ lead.tested_close_lead }} of their {{ lead.tested_cells }}
  figures are within {{ CLOSE }}.
  {% endif %}
  By the means, the weight is then ahead in {{ lead.weight_wins_lead }} of {{ lead.weight_cells }} comparisons of the
  Gibbs-trained models {% if "headline" in lead.gaps %} ({{ lead.weight_wins_headline }} under the headline){% endif %},
  and in all four on {{ lead.swept | names if lead.swept else "no data set" }}.

training-lead: >-
  SVM and RAkEL have no β or cutoff to fit. So on each data set we let their figures alone choose the training
  documents, and took the five topic models as the test. {{ say("lead-outcome", lead=leads.training) }}

threshold-lead: >-
  Our four cutoffs adapt to the scale of θ, which the weight changes, and a fixed threshold doesn't. On each data set we
  took the threshold that brings a plain model nearest to its {{ "published" if study.judged else "planted" }} figures, and gave it to
  that model's weighted forms, which are the test. {{ say("lead-outcome", lead=leads.threshold) }}

threshold-eta: >-
  {% set found = leads.threshold.eta %}
  The paper's Table 7 is a second test. The change in Micro-F1 from its least η to its greatest differs from the paper's by
  {{ found.misses.headline | score }} on the mean under the headline, and by {{ found.misses.lead | score }} with these thresholds. They
  are nearer in {{ found.nearer }} of its {{ found.count | counted("curve") }} that we ran.

label-topics: >-
  {% set found = label_topics %}
  Dep-LDA learns topics over the labels: which are common, and which occur together. To see what they add, we
  made every topic uniform. Under the headline cutoff the learned topics are worth
  {{ found.gains.proportional.mean | signed }} in Micro-F1 on the mean, and under top-k
  {{ found.gains["top-k"].mean | signed }}.
  {% if found.hidden %}
  On {{ found.hidden | names }} they add nothing significant under the first, and
  {{ found.hidden.values() | map(attribute="top-k") | sort | map("signed") | span }} under the second. The
  headline cutoff gives each label as often as it occurs in training, so it hands every model the labels'
  frequencies, and hides the worth of having learned them.
  {% endif %}

readings: >-
  {% for each in specifications.claims %}
  In {{ each.claim.statement.split()[-1] }}, the weight's mean effect on F1 runs from
  {{ each.effects | map("signed") | span }} over {{ each.effects | length | counted("reading") }},
  and it wins more significant cells than it loses in {{ each.helped.total() or "none" }} of them
  {% for samples, n in each.helped.most_common() %}
  {{ "(" if loop.first }}{{ n }} with
  {{ "averaged samples" if samples == "averaged" else samples | int | counted("sample") }}
  {{- ")" if loop.last else "," }}
  {% endfor %}.
  {% endfor %}
  {% if study.judged %}
  {% set holding = specifications.claims | sum("holding") %}
  {{ "Under no reading does the claim hold" if not holding
     else "The claim holds in " ~ holding | counted("case") }}
  {%- if not holding and power and power.weight and not power.weight_holds %}, which says
  little: in our headline's noise, the paper's own gains wouldn't make it hold either{% endif %}.
  {% endif %}

one-sample: >-
  {% set noise = sampling.noise %}
  The paper's equations, as printed, take θ from one sample. The weight then raises Micro-F1 significantly in
  {{ noise.one.better }} of {{ noise.one | length | counted("comparison") }}
  {% if noise.helped %} (on {{ noise.helped | names }}) {% endif %}
  and lowers it in {{ noise.one.worse }} {% if noise.hurt %} (on {{ noise.hurt | names }}){% endif %}.
  With many samples averaged, as in our headline, it raises it in {{ noise.averaged.better or "none" }} and
  lowers it in {{ noise.averaged.worse or "none" }}.

noise: >-
  {% set noise = sampling.noise %}
  From one sample to the averaged estimate, the weight's effect falls significantly in
  {{ noise.falls.better }} of {{ noise.falls | length | counted("cell") }} and rises in
  {{ noise.falls.worse }}.
  {% if noise.falls.better > noise.falls.worse %}
  That fits the guess that the weight makes up for sampling noise
  {% if noise.falls.better <= noise.falls | length / 2 %}, though not in most of the cells{% endif %}.
  {% else %} That gives no support to the guess that the weight makes up for sampling noise.
  {% endif %}
  Averaging by itself moves the plain models' Micro-F1 by {{ noise.plain_gains | map("signed") | span }}.

ties: >-
  {% set gains = sampling.ties.gains %}
  {% if gains %}
  Where the weight helps one sample significantly, it gains {{ gains["weighted"] | signed }} on the
  mean. Using the weighted scores only to break the plain model's ties gains
  {{ gains["ties-by-weighted"] | signed }}, and breaking them by the true labels
  {{ gains["ties-by-truth"] | signed }}. So under the proportional cutoff ties
  {{ "explain most of" if gains["ties-by-weighted"] > gains["weighted"] / 2 else "don't explain" }}
  the gain.
  {% else %}
  The weight helps one sample significantly in no cell, so ties have no gain to explain.
  {% endif %}
  {% set most = sampling.ties.most %}
  Over all cutoffs and cells, breaking ties by the weighted scores gains most under {{ most.cutoff }}, for
  {{ most.comparison.split()[-1] }} on {{ most.dataset | text }}: {{ most["ties-by-weighted"] | signed }},
  where the weight gains {{ most.weighted | signed }}.

traces: >-
  We ran the chains {{ TRACE_LENGTH }} times as long as the study does, on the first split, and
  followed their log-likelihood.
  {% for stage, found in sampling.traces.stages.items() %}
  In {{ stage }}, what is left to change after the study's sweeps is within the range of the chains
  in {{ found.settled }} of {{ found.count | counted("trace") }}, and at most
  {{ found.most_left | score }} a token.
  {% endfor %}
  {% for stage, found in sampling.traces.stages.items() if found.settled < found.count / 2 %}
  So most traces are still moving when {{ stage }} stops.
  {% endfor %}
  {% set moves, turned = [], [] %}
  {% for usual, longer in sampling.traces.longer %}
  {% set _ = moves.append(longer - usual), turned.append(longer * usual < 0) %}
  {% endfor %}
  {% if moves %}
  With the longer training, the weight's effect on Micro-F1 moves by
  {{ moves | sort | map("signed") | span }}, and changes sign in {{ turned | sum }} of
  {{ turned | length | counted("cell") }}.
  {% endif %}

agreement: >-
  {% set found = results.main.agreement %}
  Of the {{ found.count }} scores in the paper's Tables 4 and 5 that we ran, ours are more than {{ CLOSE }} higher
  in {{ found.higher }}, more than that lower in {{ found.lower }}, and close in {{ found.close }}.

gaps: >-
  {% set found = results.main.agreement %}
  The mean absolute gap to the paper's scores is {{ found.mean_gap | score }}. The widest is
  {{ found.widest.difference | signed }}, in {{ found.widest.method | method }}'s
  {{ found.widest.metric | metric }} on {{ found.widest.dataset | text }}. By method, the mean absolute gap is
  {% for name, gap in found.by_method.items() %}
  {{ "and" if loop.last and not loop.first }} {{ gap | score }} for
  {{ name | method }}{{ "," if loop.revindex > 2 }}
  {% endfor %}.

cutoffs: >-
  {% set rules = {
    "proportional": "each label goes to its best test documents, as many as its training frequency predicts",
    "global": "one cut on all scores gives as many labels as the training documents predict",
    "top-k": "each document gets as many labels as a training document has on the mean",
    "true-count": "each document gets its true number of labels, which reads the test labels",
    "native": "the model's own decisions count",
  } %}
  The paper doesn't say how a topic model's θ becomes a label set.
  {% for cutoff, methods in results.main.cutoffs.items() %}
  For {{ methods | listing }}, {{ rules[cutoff] }}.
  {% endfor %}

ranges: >-
  Of the paper's {{ ranges.count }} figures for topic models, {{ ranges.places.get("inside", 0) }} lie
  inside our range over the readings, {{ ranges.places.get("above", 0) }} above it and
  {{ ranges.places.get("below", 0) }} below. Of its {{ ranges.with_ceiling }} in Micro-F1,
  {% if ranges.above_ceiling %}
  {{ ranges.above_ceiling.total() }} (on {{ ranges.above_ceiling | names }}) can't be reached from
  {% else %} all can be reached from {% endif %}
  our scores by thresholds on each label, even chosen on the test labels.

ranges-detail: >-
  With the true-count cutoff, which reads the test labels,
  {{ ranges.places_with_true_count.get("inside", 0) }} of the figures lie inside the range. No single
  reading brings more than {{ ranges.nearest.close }} of the {{ ranges.nearest.count }} cells of the
  Gibbs models within {{ CLOSE }} of the paper's.

rankings: >-
  {% set family = rankings.headline %}
  In average precision, ranking loss and macro AUC, which need no cutoff, the weight is significantly
  better in {{ family.better }} of {{ family | length | counted("cell") }} and worse in
  {{ family.worse }}.
  {% if rankings.one %}
  With one sample it is better in {{ rankings.one.better }} of {{ rankings.one | length }} and worse
  in {{ rankings.one.worse }}.
  {% endif %}

ranks: >-
  With the {{ results.ranks.cutoff }} cutoff for every method,
  {% for name, (ours, mixed, theirs) in results.ranks.leaders.items() %}
  {{ "the" if loop.first else "The" }} best mean rank in {{ name | metric }} goes to {{ ours | listing }}
  {% if theirs %}; in the paper, to {{ theirs | listing }}{% endif %}.
  {% if mixed != ours %}
  It goes to {{ mixed | listing }} if each method keeps its headline cutoff, but that ranks the cutoffs too.
  {% endif %}
  {% endfor %}

eta: >-
  {% set found = results.eta %}
  {% if found.change is not none %}
  From η = {{ found.ends[0] }} to {{ found.ends[1] }} our Micro-F1 changes by {{ found.change | signed }} on the
  mean {% if found.published_change is not none %}; in the paper, by
  {{ found.published_change | signed }}{% endif %}.
  {% endif %}

sensitivity: >-
  {% set found = verdicts.sensitivity %}
  Each claim is also judged with one further change to the headline reading. The verdict stays the
  same throughout for {{ found.table.rows | length - found.changes | length }} of
  {{ found.table.rows | length }}.

words: >-
  {% set found = weight.words %}
  The paper's Eq. (2) weighs the rarest words more than the commonest on {{ found.falling }} of
  {{ found.count | counted("data set") }}. Words in at most {{ RARE_WORD_DOCUMENTS }} training
  documents are {{ found.rare_tokens | map("percent") | span }} of the tokens, and
  {{ found.rare_weighted | map("percent") | span }} after weighting.
  {% if found.once_right %}
  A word seen in one document fits that document's label perfectly, and that label is right in
  {{ found.once_right | map("percent") | span }} of the held-out documents with the word. Guessing the
  commonest label is right in {{ found.once_guessed | map("percent") | span }} of them.
  {% endif %}

probes: >-
  {% set found = weight.probes %}
  {% set causes = {
    "rare-capped": "to the high weight of rare words",
    "low-raised": "to the low weight of words that occur with many labels",
    "rescaled": "to the weight's overall size",
    "": "to no one cause",
  } %}
  {% if found.causes %}
  In these runs Eq. (2) lowers Micro-F1 on {{ found.causes.values() | map("length") | sum }} of
  {{ found.count | counted("data set") }}. The change that wins most of the loss back points
  {% for cause, sets in found.causes.items() %}
  {{ "and" if loop.last and not loop.first }} {{ causes[cause] }} on
  {% for each in sets %}
  {{ "and" if loop.last and not loop.first }} {{ each.dataset | text }}
  ({{ each.share | percent }} of {{ each.loss | score }}){{ "," if loop.revindex > 2 }}
  {% endfor %}{{ "." if loop.last else ";" }}
  {% endfor %}
  {% else %} In these runs Eq. (2) lowers Micro-F1 on no data set. {% endif %}

label-fault: >-
  {% set found = label_fault %}
  On rcv1subset1, a linear SVM scores {{ found.within[0] | score }} Micro-F1 within the file's first
  {{ found.first_row | counted("document") }} or within the rest, and {{ found.across[0] | score }}
  from one part to the other. With the later part's labels moved one column to the right, it scores
  {{ found.within[1] | score }} within a part and {{ found.across[1] | score }} across.
  {% if found.mended %} So the later labels stand one column too far left in the file as distributed.
  {% else %} That is no sign of shifted labels. {% endif %}
  That file is mldr.datasets' `rcv1sub1.rda`, which the verdicts use as it is. We have not seen Mulan's copy,
  which the paper cites, and don't know whether it has the fault.
  {% if found.gains %}
  The move changes the methods' Micro-F1 by {{ found.gains | map("signed") | span }}.
  {% endif %}

chi-square: >-
  {% set seen, fresh = our_models.chi_square.seen, our_models.chi_square.fresh %}
  {% macro standing(found) %}
  {{ found.ahead }} of {{ found.count }} (significantly on {{ found.significantly }}
  {%- if found.behind %}, and significantly behind on {{ found.behind | names }}{% endif %})
  {% endmacro %}
  {% if name in seen %}
  In {{ name | metric }}, `chi-lda` is ahead of both Dep-LDA and WD-LDA on {{ standing(seen[name]) }}
  {{ "of the paper's data sets" if study.judged else "of the data sets" }}
  {% if name in fresh %}, and on {{ standing(fresh[name]) }} of the fresh ones{% endif %}.
  {% elif name in fresh %}
  In {{ name | metric }}, `chi-lda` is ahead of both Dep-LDA and WD-LDA on {{ standing(fresh[name]) }}
  of the fresh data sets.
  {% endif %}

chi-square-choice: >-
  Its weight was the best of three tried on the test parts of the paper's sets, so only fresh sets
  are independent evidence for it.

chi-square-rivals: >-
  {% if our_models.fresh and our_models.fresh.chi_square %}
  On the {{ study.fresh | length | counted("fresh set") }}, and by the means alone,
  {% for rival, behind in our_models.fresh.chi_square.behind.items() %}
  {{ "`chi-lda`" if loop.first else "It" }} trails {{ rival }}
  {% for name, sets in behind.items() %}
  {{ "and" if not loop.first }} on {{ sets | names if sets | length == 1 else sets | length or "none" }} in {{ name | metric }}
  {% endfor %}.
  {% endfor %}
  {% endif %}

chi-square-prior-art: >-
  The idea isn't new. Debole and Sebastiani (2003) put χ² and other statistics of term selection in the place of IDF, and
  called that supervised term weighting.

idf-control: >-
  Does the gain need the labels? As a control we gave Dep-LDA IDF weights, scaled in the same way.
  {% for group, found in our_models.idf.groups.items() %}
  On {{ group }}, they change F1 by {{ found.idf.mean | signed }} on the mean, and χ² differs from them by
  {{ found.chi.mean | signed }}
  {%- if found.chi.tested %}: significantly better in {{ found.chi.better or "none" }} of
  {{ found.chi | length | counted("cell") }}, and worse in {{ found.chi.worse or "none" }}{% endif %}.
  {% endfor %}

fresh-weight: >-
  {% set found = our_models.fresh %}
  Nothing in this project was chosen on {{ study.fresh | names }}.
  {% if found.weight %}
  There the paper's weight changes F1 by {{ found.weight.mean | signed }} on the mean, with a
  significant gain in {{ found.weight.better }} of {{ found.weight | length | counted("cell") }} and a
  loss in {{ found.weight.worse }}.
  {% endif %}

fresh-against-svm: >-
  {% for name, family in our_models.fresh.against_svm.items() %}
  `{{ name }}` differs from the SVM by {{ family.mean | signed }}, with a significant gain in
  {{ family.better }} of {{ family | length }} and a loss in {{ family.worse }}.
  {% endfor %}

against-published: >-
  `{{ name }}` is above {{ target }}
  {% for name, short in found.short.items() %}
  {{ ", and" if not loop.first }} in {{ name | metric }} on {{ found.count - short | length }} of
  {{ found.count }} {% if 0 < short | length < found.count %}(not on {{ short | names }}){% endif %}
  {% endfor %}.

topic-model-share: >-
  {% set found = our_models.ablation %}
  In `fused`, the topic model adds {{ "little" if found.little }}
  {% if found.little | length == 1 %} in {{ found.little[0] | metric }} {% endif %}
  to the SVM with the decision stage:
  {% for name, gain in found.gains.items() %}
  {{ "and" if not loop.first }} {{ gain | signed }} {{ name | metric }}
  {% endfor %}
  on the mean, with a significant gain in {{ found.topic_model.better }} of
  {{ found.topic_model | length | counted("cell") }} and a loss in {{ found.topic_model.worse }}.

setup: >-
  {{ subject }} agree with the paper's on {{ study.judged | length - found.differing | length }} of
  {{ study.judged | length | counted("data set") }}.
  {% if found.differing %} They differ on {{ found.differing | names }}. {% endif %}
