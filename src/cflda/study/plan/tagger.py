"""The one method of ours that is no estimator."""

TAGGER = "tagger"  # its `model` in a config
