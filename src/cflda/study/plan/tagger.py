"""The one method of ours that is no estimator, and the input that it may share with others."""

TAGGER = "tagger"  # its `model` in a config
TEXT = "text"  # the `input` of a method that reads raw texts
