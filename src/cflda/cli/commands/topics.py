"""`cflda topics`."""

from cflda.cli.output.terminal import print_table
from cflda.cli.verbs import Topics
from cflda.display.as_json import json_line, rounded
from cflda.tagging.tagger import Tagger

# Below this a label is in a topic only through the prior.
LEAST_SHOWN = 0.01


def run(options: Topics) -> None:
    """Print the labels' words, or the label topics."""
    tagger = Tagger.load(options.model)
    if options.label_topics:
        topics = tagger.label_topics(options.words)
        if options.json:
            print(json_line([rounded(topic) for topic in topics]))
        else:
            print_table([(str(n), _shares(topic)) for n, topic in enumerate(topics, 1)], "><")
    else:
        top = tagger.top_words(options.words)
        if options.json:
            print(json_line({label: rounded(words) for label, words in top.items()}))
        else:
            print_table([(label, ", ".join(words)) for label, words in top.items()], "<<")


def _shares(topic: dict[str, float]) -> str:
    least = min(LEAST_SHOWN, max(topic.values(), default=0))
    return ", ".join(f"{label} {share:.2f}" for label, share in topic.items() if share >= least)
