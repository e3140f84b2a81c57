# The findings in words, for the report and the article alike. Each is a Jinja template of one
# paragraph of Markdown, and sees the modules of ../findings/ by name. Line breaks don't count.

tally: >-
  {% set groups = [
    (Verdict.HOLDS, "firm", "firmly holds", "firmly hold"),
    (Verdict.HOLDS, "weak", "weakly holds", "weakly hold"),
    (Verdict.FAILS, "firm", "firmly fails", "firmly fail"),
    (Verdict.FAILS, "weak", "weakly fails", "weakly fail"),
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
  Under our headline reading of the paper, of its {{ verdicts.claims | length }} claims,
  {{ parts | listing }}.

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
     else "The claim holds in " ~ holding | counted("case") }}.
  {% endif %}

one-sample: >-
  {% set noise = sampling.noise %}
  With θ from one sample, as the equations are printed, the weight raises Micro-F1 significantly in
  {{ noise.one.better }} of {{ noise.one | length | counted("cell") }}
  {% if noise.helped %} (on {{ noise.helped | names }}) {% endif %}
  and lowers it in {{ noise.one.worse }}. With samples averaged, it raises it in
  {{ noise.averaged.better }} and lowers it in {{ noise.averaged.worse }}.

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
  Our scores are within {{ CLOSE }} of those in the paper's Tables 4 and 5 in {{ found.close }} of
  {{ found.count }} cells, higher than that in {{ found.higher }} and lower in {{ found.lower }}.

gaps: >-
  {% set found = results.main.agreement %}
  The mean absolute gap to the paper's scores is {{ found.mean_gap | score }}. The widest is
  {{ found.widest.difference | signed }}, in {{ found.widest.method | method }}'s
  {{ found.widest.metric | metric }} on {{ found.widest.dataset | text }}. By method, our mean less
  the paper's is
  {% for name, gap in found.by_method.items() %}
  {{ "and" if loop.last and not loop.first }} {{ gap | signed }} for
  {{ name | method }}{{ "," if loop.revindex > 2 }}
  {% endfor %}.
  {% if found.plain_differ_more %}
  So on the mean we come closer to the paper's weighted models than to its plain ones, which score
  higher for us.
  {% endif %}

cutoffs: >-
  {% set rules = {
    "proportional": "each label goes to its best test documents, as many as its training frequency predicts",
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
  {% for name, (ours, theirs) in results.ranks.leaders.items() %}
  The best mean rank in {{ name | metric }} goes to {{ ours | listing }}
  {% if theirs %}; in the paper, to {{ theirs | listing }}{% endif %}.
  {% endfor %}

eta: >-
  {% set found = results.eta %}
  Our Micro-F1 peaks
  {% for eta, n in found.peaks %}
  {{ "and" if loop.last and not loop.first }} at η = {{ "%g" % eta }} on
  {{ n | counted("curve") }}{{ "," if loop.revindex > 2 }}
  {% endfor %}.
  {% if found.change is not none %}
  From η = {{ found.ends[0] }} to {{ found.ends[1] }} it changes by {{ found.change | signed }} on the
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
  The verdicts use the file as distributed; whether the paper's copy was the same is unknown.
  {% if found.gains %}
  The move changes the methods' Micro-F1 by {{ found.gains | map("signed") | span }}.
  {% endif %}

chi-square: >-
  {% set seen, fresh = beyond.chi_square.seen, beyond.chi_square.fresh %}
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

fresh-weight: >-
  {% set found = beyond.fresh %}
  Nothing in this project was chosen on {{ study.fresh | names }}.
  {% if found.weight %}
  There the paper's weight changes F1 by {{ found.weight.mean | signed }} on the mean, with a
  significant gain in {{ found.weight.better }} of {{ found.weight | length | counted("cell") }} and a
  loss in {{ found.weight.worse }}.
  {% endif %}

fresh-against-svm: >-
  {% for name, family in beyond.fresh.against_svm.items() %}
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
  {% set found = beyond.ablation %}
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
