# `cflda study run FILE` lays FILE over this, and not over config.yaml.
standalone: true
title: A multi-label study
results: results
seed: 2018
splits: 10
train_share: 0.66
methods: {}
