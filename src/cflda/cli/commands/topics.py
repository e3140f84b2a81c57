"""`cflda topics`."""

from cflda.cli.output.terminal import print_table
from cflda.cli.verbs import Topics
from cflda.display.as_json import json_line, rounded
from cflda.tagging.tagger import Tagger

# Below this a label is in a topic only through the prior.
LEAST_SHOWN = 0.01


def run(options: Topics) -> None:
    """Print the labels' words, or the label topics."""
    show = show_label_topics if options.label_topics else show_top_words
    show(options.model, options.words, as_json=options.json)


def show_top_words(model_path: str, n: int, *, as_json: bool) -> None:
    """Print each label's `n` top words."""
    top = Tagger.load(model_path).top_words(n)
    if as_json:
        print(json_line({label: rounded(words) for label, words in top.items()}))
    else:
        print_table([(label, ", ".join(words)) for label, words in top.items()], "<<")


def show_label_topics(model_path: str, n: int, *, as_json: bool) -> None:
    """Print each label topic's `n` likeliest labels."""
    topics = Tagger.load(model_path).label_topics(n)
    if as_json:
        print(json_line([rounded(topic) for topic in topics]))
        return
    rows = []
    for number, topic in enumerate(topics, 1):
        least = min(LEAST_SHOWN, max(topic.values(), default=0))
        shown = [f"{label} {share:.2f}" for label, share in topic.items() if share >= least]
        rows.append((str(number), ", ".join(shown)))
    print_table(rows, "><")
