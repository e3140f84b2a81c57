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
  {% if verdicts.tally[Verdict.NOT_TESTABLE, "not testable"] %} Testing that one needs a data set which we didn't run. {% endif %}
  {% if verdicts.narrowly_firm and study.judged | length > 1 %}
  Leaving out a single data set can make {{ verdicts.narrowly_firm }} of the firm verdicts weak.
  {% endif %}

verdict-limits: >-
  {% set rare = verdicts.claims["weight-helps-rare-labels"].family %}
  {% set rivals = [verdicts.claims["wl-lda-is-competitive"].family, verdicts.claims["wd-lda-beats-baselines"].family] %}
  {% set one = sampling and sampling.noise and sampling.noise.variational %}
  {% if one %}
  The verdict on variational inference, and the readings that agree with it, are against a Gibbs sampler that averages
  many samples. Against one sample, WL-LDA_V is ahead on {{ one.wins }} of {{ one | length | counted("data set") }}.
  {% endif %}
  {% if rivals[0] and rivals[1] %}
  {% set against = [] %}
  {% for name in BOTH %}
  {% set _ = against.append(rivals[0].where(metric=name).worse + rivals[1].where(metric=name).worse) %}
  {% endfor %}
  In the two claims about SVM and RAkEL without feature selection, {{ against[0] or "none" }} of the cells against are in Micro-F1 and
  {{ against[1] or "none" }} in Macro-F1, and the paper calls WL-LDA competitive with each in only 6 of its 14 settings.
  {% endif %}
  {% if rare.worse %}
  The paper makes its claim about rare labels for WL-LDA. We extended it to WD-LDA, which has
  {{ rare.where(title="WD-LDA − Dep-LDA").worse or "none" }} of the {{ rare.worse }} cells against it.
  {% endif %}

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

eta-ruled-out: >-
  {% set best, large = power.claims.get("best-eta"), power.claims.get("large-eta-hurts") %}
  {% if best and large %}
  For the two claims about η, our gap is significantly below the paper's in {{ best.against.worse }} and {{ large.against.worse }} of
  {{ best.against | length | counted("cell") }}.
  {% endif %}

weight-by-set: >-
  {% set sets = verdicts.weight.by_dataset %}
  {% if sets | length > 1 %}
  By data set, its mean effect is
  {% for name, mean in sets %}
  {{ "and" if loop.last }} {{ mean | signed }} on {{ name | text }}{{ "," if loop.revindex > 2 }}
  {% endfor %}.
  {% endif %}

fault-share: >-
  {% if label_fault and label_fault.mended and results.main.agreement %}
  In our copy of rcv1subset1, half of the documents have misaligned labels.
  That set gives {{ results.main.agreement.higher_on["rcv1subset1"] }} of the {{ results.main.agreement.higher }} scores that are higher than the paper's
  {%- if power and power.weight %}, and {{ power.weight.against.where(dataset="rcv1subset1").worse }} of the
  {{ power.weight.against.worse }} gains that we rule out{% endif %}.
  {% if label_fault.weight %} On a repaired copy the weight changes F1 by {{ label_fault.weight.mean | signed }}. {% endif %}
  {% endif %}

losses-by-set: >-
  {% set rest = family.without(family.worse_on) %}
  {% if family.worse and rest %}
  The significant losses are all on {{ family.worse_on | names }}. On the other sets the mean is {{ rest.mean | signed }}.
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
  With β at 1, and not at the paper's 0.01, and θ by expected counts, the weight changes
  {% for name in BOTH %}
  {{ "and" if not loop.first }} {{ name | metric }} by {{ heavy.effect.where(metric=name).mean | signed }}
  {% set found = smoothing.sets[name] %}
  {% if found.without_best is not none %} ({{ found.without_best | signed }} without {{ found.best | text }}) {% endif %}
  {% endfor %}.
  {% if smoothing.sets.micro_f1.losses %}
  By the means alone, its Micro-F1 is still lower on {{ smoothing.sets.micro_f1.losses }} of {{ smoothing.datasets | length | counted("data set") }}.
  {% endif %}
  {% if heavy.plain.macro_f1 < heavy.weighted.macro_f1 < smoothing.chosen.plain.macro_f1 %}
  In mean Macro-F1 it only wins back part of what so much smoothing loses.
  {% endif %}
  {% endif %}
  When each model chooses its β on training documents, which is the fair test, the weight changes F1 by
  {{ chosen.mean | signed }} {%- if chosen.tested %}: significantly up in {{ chosen.better or "none" }} of
  {{ chosen | length | counted("comparison") }}, and down in {{ chosen.worse or "none" }}{% endif %}.
  {{ say("losses-by-set", family=chosen) }}
  {% if smoothing.heaviest.chosen %} In {{ smoothing.heaviest.chosen | percent }} of their choices the weighted models take our largest β, so a larger one might suit them better. {% endif %}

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
  {% if noise and noise.lowest and "a single sample" in guesses %}
  One sample takes the plain models further from the paper's figures
  {% for name, is_further in noise.is_further.items() %}
  {{ ", and" if not loop.first }} in {{ is_further | sum }} of {{ is_further | length }} {{ "cells" if loop.first }} in {{ name | metric }}
  {% endfor %}.
  At worst, {{ noise.lowest.method | method }}'s {{ noise.lowest.metric | metric }} on {{ noise.lowest.dataset | text }} goes from {{ noise.lowest.averaged | score }} to {{ noise.lowest.ours | score }},
  where the paper has {{ noise.lowest.published | score }}.
  {% endif %}
  {% if heavy and smoothing.paper %}
  {% set paper = smoothing.paper %}
  The paper's plain models score {{ paper.plain.values() | map("score") | join(" Micro-F1 and ") }} Macro-F1 on the mean, and it has the
  weight ahead in {{ paper.effect.wins }} of {{ paper.effect | length }} comparisons of them.
  {% for beta, point in smoothing.curve.items() if beta >= 1 %}
  With β = {{ beta | plain }} ours score {{ point.plain.values() | map("score") | listing }}, and it is ahead in {{ point.effect.wins }}.
  {% endfor %}
  {{ say("widest-fall") }}
  {% set sets = smoothing.sets.micro_f1.by_gap %}
  {% if sets | length > 1 %}
  At β = 1, single sets are {{ sets[0].gap | signed }} to {{ sets[-1].gap | signed }} from the paper's Micro-F1.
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
  No more of the others are close than before: what some sets gain, others lose.
  {% endif %}

post-hoc: >-
  From here on we look for settings that give the paper's figures. That search is the one place where we aim at
  them. It is post hoc, it enters no verdict, and it can't show what the authors did: a setting that fits
  is one possibility among many, and the difference may as well lie in our own programs.

beta: >-
  The paper gives β as 0.01, and no reading varies it. We ran the four Gibbs-trained models at
  {{ smoothing.curve | length }} values of it.

widest-fall: >-
  {% set fall = smoothing.fall %}
  {% if fall %}
  Without {{ fall.dataset | text }}, whose Micro-F1 falls most, β = 1 takes the plain models'
  {% for name, (light, heavy, paper) in fall.levels.items() %}
  {{ ", and their" if not loop.first }} {{ name | metric }}
  {{ "nearer to" if (heavy - paper) | abs < (light - paper) | abs else "further from" }} the paper's {{ paper | score }}
  (from {{ light | score }} to {{ heavy | score }})
  {% endfor %}.
  {% endif %}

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
  {{ say("widest-fall") }}
  {% set beta = smoothing.heaviest.beta %}
  {% if beta > 1 %}
  {% set most = smoothing.curve[beta] %}
  At β = {{ beta | plain }} the weight is ahead in {{ most.effect.wins }} of {{ most.effect | length }} comparisons, significantly in
  {{ most.effect.better }}, but the plain models are down to {{ most.plain.values() | map("score") | listing }}.
  {% endif %}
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
  Larger counts by themselves dilute the smoothing, so we also gave every word the weight's mean. At β = 1
  that flat weight gains
  {% for name in BOTH %}
  {{ "and" if not loop.first }} {{ smoothing.heavy.flat.where(metric=name).mean | signed }} in {{ name | metric }}
  {% endfor %}, against the real one's
  {% for name in BOTH %}
  {{ "and" if not loop.first }} {{ smoothing.heavy.effect.where(metric=name).mean | signed }}
  {% endfor %}.
  {% set best = smoothing.sets.macro_f1.best %}
  {% if smoothing.datasets | length > 1 %}
  Without {{ best | text }}, the gains in Macro-F1 are {{ smoothing.heavy.flat.where(metric="macro_f1").without([best]).mean | signed }} and
  {{ smoothing.sets.macro_f1.without_best | signed }}.
  {% endif %}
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
  {{ say("losses-by-set", family=chosen) }}
  {% if smoothing.heaviest.chosen %}
  In {{ smoothing.heaviest.chosen | percent }} of their choices the weighted models take our largest β,
  {{ smoothing.heaviest.beta | plain }}, so a larger one might suit them better.
  {% endif %}

expected-counts: >-
  {% set found = smoothing.agreement %}
  These runs find θ by expected counts, which is quicker than sampling. At β =
  {{ found.betas | map("plain") | listing }} the sampler also scored the same fits, on {{ found.splits | counted("split") }}. The two differ by
  {{ found.mean_gap | score }} in a mean F1 on average, and by {{ found.widest_gap | score }} at most. The
  weight's mean gain differs between them by {{ found.gain_gap | score }} at most.

protocol: >-
  A protocol is one way in which the experiment may have been run: a choice of the training documents, of
  β ({{ protocols.betas | map("plain") | listing | replace(" and ", " or ") }}), of whether Dep-LDA's prior β′ is for each label or a total, and of the cutoff. All of them average many samples. We ranked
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
  {% if protocols.without %}
  {% set rest = protocols.without[0] %}
  Without {{ rest.dataset | text }}, which gains most, those counts are
  {{ rest.all | map(attribute="close") | map("string") | listing }} of {{ rest.all[0].count }}.
  {% set chosen = protocols.sets | selectattr("dataset", "eq", "rcv1subset1") | map(attribute="training") | join %}
  {% if label_fault and label_fault.mended and chosen.startswith("first") %}
  On rcv1subset1, training on the file's first documents crosses its misaligned labels, which may be why that fits.
  {% endif %}
  {% endif %}

nearest-protocols: >-
  Four figures are easy to fit with {{ protocols.count }} protocols. So for each set we also gave the search
  {{ DECOYS | counted("made-up target") }}, drawn within {{ DECOY_REACH }} of the real one.
  {% set shares = protocols.sets | sort(attribute="made_up_as_near") %}
  It comes as near as it does to the real figures for
  {% for each in shares %}
  {{ "and" if loop.last and not loop.first }} {{ each.made_up_as_near | percent }} {{ "of those" if loop.first }} on {{ each.dataset | text }}{{ "," if loop.revindex > 2 }}
  {% endfor %}.
  The larger that share, the less a close fit says.

other-methods: >-
  {% set before, after = protocols.fits.get("headline"), protocols.fits["own-set"] %}
  Under each set's best protocol, the mean gap of the five methods that weren't fitted is
  {{ after.unfitted.gap | score }} {% if before %} (under the headline, {{ before.unfitted.gap | score }}){% endif %}.
  {% if before and protocols.sets | length > 1 %}
  {% set moves = [] %}
  {% for each in protocols.sets %}
  {% set _ = moves.append((each.unfitted_gap_own_set - each.unfitted_gap_headline, each.dataset)) %}
  {% endfor %}
  {% set moves = moves | sort %}
  It shrinks on {{ moves | selectattr(0, "lt", 0) | list | length }} of the {{ moves | length }} sets, and its change runs from
  {{ moves[0][0] | signed }} on {{ moves[0][1] | text }} to {{ moves[-1][0] | signed }} on {{ moves[-1][1] | text }}.
  {% endif %}
  The weighted models mostly move with their plain forms, so SVM and RAkEL are the harder test, though only of a protocol that changes the
  training documents. Their gap is {{ after.baselines.gap | score }}
  {% if before and before.baselines.count %} ({{ before.baselines.gap | score }}){% endif %}.
  {% for name, (old, new) in protocols.baselines_gaps.items() if old | score != new | score %}
  {{ "It goes" if loop.first else "and" if loop.last }} from {{ old | score }} to {{ new | score }} on {{ name | text }}{{ "." if loop.last else "," if loop.revindex > 2 }}
  {% endfor %}
  {% for rest in protocols.without %}
  Without {{ rest.dataset | text }}{{ ", the five methods' gap goes" if loop.first else " instead, they go" }}
  from {{ rest.unfitted[0].gap | score }} to {{ rest.unfitted[-1].gap | score }}, and
  {{ "that of these two" if loop.first }} from {{ rest.baselines[0].gap | score }} to {{ rest.baselines[-1].gap | score }}.
  {% endfor %}

unexplained: >-
  {% set own = protocols.fits["own-set"] %}
  {% if protocols.far %}
  Under the protocol that the search chose for each set, {{ protocols.far.total() }} of {{ own.all.count }} figures are more
  than {{ CLOSE }} away. {{ protocols.far_baselines }} of them are SVM's or RAkEL's, and {{ protocols.moved_away }} were close under the headline. By data set, there are
  {% for name, n in protocols.far.most_common() %}
  {{ "and" if loop.last and not loop.first }} {{ n }} on {{ name | text }}{{ "," if loop.revindex > 2 }}
  {% endfor %}.
  {% if protocols.worse_on %} On {{ protocols.worse_on | map("text") | listing }}, more are that far away than under the headline. {% endif %}
  {% set widest = protocols.widest %}
  The widest gap is in {{ widest.method | method }}'s {{ widest.metric | metric }} on {{ widest.dataset | text }}:
  {{ widest["own-set"] | score }} against {{ widest.published | score }}.
  {% else %} Under each set's best protocol, every figure is within {{ CLOSE }}. {% endif %}
  {% if study.judged %}
  {% set whole = protocols.sets | selectattr("weight_wins", "eq", 4) | map(attribute="dataset") | list %}
  Under those protocols the weight is ahead in {{ own.weight.wins }} of {{ own.weight.count }} comparisons of the Gibbs-trained
  models, and in all four on {{ whole | names if whole else "no data set" }}. The paper has it ahead in all.
  {% if own.weight.wins < own.weight.count * 0.75 %}
  So among these protocols, which have neither one sample nor a β above {{ protocols.betas[-1] | plain }}, the nearest don't give its gain from the weight.
  {% endif %}
  {% endif %}

leads: >-
  Two more guesses came from trials on a few splits. They are post hoc too, and the search ends with them.

lead-outcome: >-
  {% if "headline" in lead.gaps %}
  Their mean gap goes from the headline's {{ lead.gaps.headline | score }} to {{ lead.gaps.lead | score }}
  {%- if lead.others_gaps %} (without {{ lead.widest | text }}, from {{ lead.others_gaps.headline | score }} to {{ lead.others_gaps.lead | score }}){% endif %}, and
  {{ lead.tested_close_lead }} of their {{ lead.tested_cells }} figures are within {{ CLOSE }}, where
  {{ lead.tested_close_headline }} were
  {% if lead.others_gaps and lead.tested_close_lead > lead.tested_close_headline %}
  (without {{ lead.closest.dataset | text }}, {{ lead.tested_close_lead - lead.closest.tested_close_lead }} and
  {{ lead.tested_close_headline - lead.closest.tested_close_headline }}){% endif %}. They come nearer on {{ lead.nearer | names if lead.nearer else "no data set" }}
  {%- if lead.further %}, and move away on {{ lead.further | names }}{% endif %}.
  {% else %}
  Their mean gap is {{ lead.gaps.lead | score }}, and {{ lead.tested_close_lead }} of their {{ lead.tested_cells }}
  figures are within {{ CLOSE }}.
  {% endif %}
  By the means, the weight is then ahead in {{ lead.weight_wins_lead }} of {{ lead.weight_cells }} comparisons of the
  Gibbs-trained models {% if "headline" in lead.gaps %} ({{ lead.weight_wins_headline }} under the headline){% endif %},
  and in all four on {{ lead.swept | names if lead.swept else "no data set" }}.

training-lead: >-
  SVM and RAkEL have no β, and we keep their own decisions. So on each data set we let their figures alone choose the training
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
  {% set sets = found.gains.proportional.by_dataset %}
  {% if sets | length > 1 %}
  The first is {{ sets[-1][1] | signed }} on {{ sets[-1][0] | text }}, and at most {{ sets[-2][1] | signed }} elsewhere.
  {% endif %}
  {% if found.hidden %}
  On {{ found.hidden | names }} they add nothing significant under the first, and
  {{ found.hidden.values() | map(attribute="top-k") | sort | map("signed") | span }} under the second. A likely reason, which we
  didn't test, is that the headline cutoff gives each label as often as it occurs in training, and so hands every model the labels' frequencies.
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
  {% if each.without_best %}
  {% set with_one = each.without_best.items() | selectattr("0.samples", "eq", "1") | map(attribute=1) | list %}
  Without {{ each.best_set | text }}, the highest is {{ each.without_best.values() | max | signed }}
  {%- if with_one %}, and the mean of those with one sample {{ (with_one | sum / with_one | length) | signed }}{% endif %}.
  {% endif %}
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
  The paper writes its Gibbs equations for one state, and doesn't say whether it averages states. With φ and θ from one sample, and our other choices unchanged, the weight raises Micro-F1 significantly in
  {{ noise.one.better }} of {{ noise.one | length | counted("comparison") }}
  {% if noise.helped %} (on {{ noise.helped | names }}) {% endif %}
  and lowers it in {{ noise.one.worse }} {% if noise.hurt %} (on {{ noise.hurt | names }}){% endif %}.
  With many samples averaged, as in our headline, it raises it in {{ noise.averaged.better or "none" }} and
  lowers it in {{ noise.averaged.worse or "none" }}.
  {% if noise.both %}
  {% set sets = noise.both.by_dataset %}
  Over both F1 measures, its mean effect with one sample is {{ noise.both.mean | signed }}
  {%- if sets | length > 1 %}, from {{ sets[0][1] | signed }} on {{ sets[0][0] | text }} to {{ sets[-1][1] | signed }} on {{ sets[-1][0] | text }}, without which it is
  {{ noise.both.without([sets[-1][0]]).mean | signed }}{% endif %}.
  {% endif %}

noise: >-
  {% set noise = sampling.noise %}
  From one sample to the averaged estimate, the weight's effect on Micro-F1 falls significantly in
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
  Where the weight helps one sample significantly, it gains {{ gains["weighted"] | signed }} in Micro-F1 on the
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
  {% if found.settled < found.count / 2 %} So most traces are still moving when {{ stage }} stops. {% endif %}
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
  inside our range over the readings that don't read the test labels, {{ ranges.places.get("above", 0) }} above it and
  {{ ranges.places.get("below", 0) }} below
  {% for name, n in ranges.below_on.most_common(1) %} ({{ n }} of those on {{ name | text }}) {% endfor %}.
  With the true-count cutoff too, {{ ranges.places_with_true_count.get("inside", 0) }} lie inside. Of its {{ ranges.with_ceiling }} in Micro-F1,
  {% if ranges.above_ceiling %}
  {{ ranges.above_ceiling.total() }} (on {{ ranges.above_ceiling | names }}) can't be reached from
  {% else %} all can be reached from {% endif %}
  our scores by thresholds on each label, even chosen on the test labels.

ranges-detail: >-
  No single
  reading brings more than {{ ranges.nearest.close }} of the {{ ranges.nearest.count }} cells of the
  Gibbs models within {{ CLOSE }} of the paper's.

count-by-set: >-
  {% set counts = [] %}
  {% for name, mean in family.by_dataset if family.where(dataset=name)[side] %}
  {% set _ = counts.append((family.where(dataset=name)[side], name)) %}
  {% endfor %}
  {% if counts %} ({{ (counts | max)[0] }} of them on {{ (counts | max)[1] | text }}) {% endif %}

rankings: >-
  {% set family = rankings.headline %}
  In average precision, ranking loss and macro AUC, which need no cutoff, the weight is significantly
  better in {{ family.better }} of {{ family | length | counted("cell") }} and worse in
  {{ family.worse }}.
  {% if rankings.one %}
  With one sample it is better in {{ rankings.one.better }} of {{ rankings.one | length }}
  {{ say("count-by-set", family=rankings.one, side="better") }} and worse
  in {{ rankings.one.worse }} {{ say("count-by-set", family=rankings.one, side="worse") }}.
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
  mean
  {% set sets = found.by_dataset %}
  {% if sets | length > 1 %}
  of {{ sets | length }} data sets ({{ sets[0][0] | signed }} on {{ sets[0][1] | text }} to {{ sets[-1][0] | signed }} on {{ sets[-1][1] | text }})
  {% endif %}
  {% if found.published_change is not none %}; in the paper, by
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
  A word seen in one document fits that document's label perfectly. On the {{ found.once_right | length | counted("set") }} with such words, that label is right in
  {{ found.once_right | map("percent") | span }} of the held-out documents with the word. Set by set, that differs from guessing the
  commonest label by {{ found.once_leads | map("signed", 2) | span }}.
  {% if found.once_repaired %}
  Those figures include the faulty rcv1subset1. On its repaired copy they are {{ found.once_repaired[0] | percent }} and {{ found.once_repaired[1] | signed(2) }}.
  {% endif %}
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
  {% if found.widens %} That takes every score further from the paper's, so those gaps don't come from our copy being faulty and the paper's sound. {% endif %}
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
  {{ "`chi-lda`" if loop.first else "It" }}
  {% for name, sets in behind.items() if sets %}
  {{ "trails " ~ rival if loop.first else "and" }} in {{ name | metric }} on {{ sets | names if sets | length == 1 else sets | length ~ " of them" }}
  {% else %} never trails {{ rival }}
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
  {% set sets = found.chi.by_dataset %}
  {% if sets | length > 1 %}
  Without {{ sets[-1][0] | text }}, where that difference is greatest, the means are
  {{ found.idf.without([sets[-1][0]]).mean | signed }} and {{ found.chi.without([sets[-1][0]]).mean | signed }}.
  {% endif %}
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
