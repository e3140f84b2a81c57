$schema: https://json-schema.org/draft/2020-12/schema
description: The study's config. config/README.md explains each key.
type: object
additionalProperties: false
required: [title, results, seed, splits, train_share, datasets, methods]
properties:
  title: {type: string, minLength: 1}
  results: {type: string, pattern: "^[^{}]+$"}
  seed: {type: integer, minimum: 0, maximum: 2147483647}
  splits: {type: integer, minimum: 1}
  folds: {type: integer, minimum: 2}
  train_share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  only_datasets: {$ref: "#/$defs/picks"}
  skip_datasets: {$ref: "#/$defs/picks"}
  only_methods: {$ref: "#/$defs/picks"}
  main_only: {type: boolean}
  paper_only: {type: boolean}
  reconstruction_only: {type: boolean}
  standalone: {type: boolean}
  code_folders: {type: array, items: {type: string}}
  measures:
    type: object
    additionalProperties:
      description: a measure is module:name, or nothing for one of cflda's
      type: [string, "null"]
      pattern: "^\\w+(\\.\\w+)*:\\w+(\\.\\w+)*$"
    propertyNames:
      description: a name starts with a letter, and has only letters, digits, "-", "_" and "@"
      type: string
      pattern: "^[A-Za-z][A-Za-z0-9_@-]*(?![\\s\\S])"
  comparisons:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [better, than]
      properties:
        better: {type: string}
        than: {type: string}
        datasets: {$ref: "#/$defs/names"}
        metrics: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
  datasets:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/dataset"}
  methods:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/method"}
  eta_study:
    type: object
    additionalProperties: false
    required: [datasets, methods, values]
    properties:
      datasets: {$ref: "#/$defs/names"}
      methods: {$ref: "#/$defs/names"}
      values: {type: array, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  readings:
    type: object
    additionalProperties: false
    required: [datasets, methods, samples, log_base, min_documents]
    properties:
      datasets: {$ref: "#/$defs/names"}
      methods: {$ref: "#/$defs/names"}
      samples: {type: array, uniqueItems: true, items: {type: integer, minimum: 1}}
      log_base: {type: array, uniqueItems: true, items: {type: integer, minimum: 2}}
      min_documents: {type: array, uniqueItems: true, items: {type: integer, minimum: 2}}
  reconstruction:
    type: object
    additionalProperties: false
    required: [datasets, smoothing, protocols, search_splits]
    properties:
      datasets: {$ref: "#/$defs/names"}
      smoothing:
        type: object
        additionalProperties: false
        required: [beta, sampler_beta, sampler_splits]
        properties:
          beta: {$ref: "#/$defs/betas"}
          sampler_beta: {$ref: "#/$defs/betas"}
          sampler_splits: {type: integer, minimum: 1}
      protocols:
        type: object
        additionalProperties: false
        required: [training, beta, topic_label_prior]
        properties:
          training: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/training"}}
          beta: {$ref: "#/$defs/betas"}
          topic_label_prior: {type: array, minItems: 1, uniqueItems: true, items: {enum: [each, total]}}
      search_splits: {type: integer, minimum: 1}
      planted:
        type: object
        additionalProperties: false
        properties:
          training: {$ref: "#/$defs/training"}
          beta: {type: number, exclusiveMinimum: 0}
          topic_label_prior: {enum: [each, total]}
          cutoff: {enum: [proportional, global, top-k, true-count]}
  verify:
    type: object
    additionalProperties: false
    required: [every_method, one_method, tolerance, mean_tolerance]
    properties:
      every_method: {$ref: "#/$defs/splits"}
      readings: {$ref: "#/$defs/splits"}
      reconstruction: {$ref: "#/$defs/splits"}
      evidence: {$ref: "#/$defs/names"}
      one_method:
        type: object
        additionalProperties: {$ref: "#/$defs/name"}
      tolerance: {type: number, minimum: 0}
      mean_tolerance: {type: number, minimum: 0}

$defs:
  name:
    description: a name starts with a letter, and has only letters, digits, "-" and "_"
    type: string
    pattern: "^[A-Za-z][A-Za-z0-9_-]*(?![\\s\\S])"
  names: {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  splits:
    type: object
    additionalProperties: {type: array, uniqueItems: true, items: {type: integer, minimum: 0}}
  betas: {type: array, minItems: 1, uniqueItems: true, items: {type: number, exclusiveMinimum: 0}}
  training:
    description: a training part is random-N or first-N, in percent, or documents-N
    type: string
    pattern: "^((random|first)-[1-9][0-9]?|documents-[1-9][0-9]*)$"
  picks: {type: [string, array, "null"], items: {type: string}}
  params: {type: object, propertyNames: {type: string}}
  headline: {enum: [native, proportional, global, top-k, true-count]}

  columns: {type: [string, integer, array], items: {type: [string, integer]}}

  named_address:
    description: an address starts with http:// or https:// and ends in the file's name
    type: string
    pattern: "^https?://[^/]+/([^?#]*/)?[A-Za-z0-9_][A-Za-z0-9_.+-]*(\\?.*)?$"

  file:
    type: [string, array, object]
    minLength: 1
    minItems: 1
    items: {type: string, minLength: 1}
    additionalProperties: false
    required: [url]
    properties:
      url:
        type: [string, array]
        minItems: 1
        prefixItems: [{$ref: "#/$defs/named_address"}]
        items:
          description: an address starts with http:// or https://
          type: string
          pattern: "^https?://[^/]+/"
        if: {type: string}
        then: {$ref: "#/$defs/named_address"}
      sha256:
        description: a SHA-256 is 64 hexadecimal digits
        type: string
        pattern: "^[0-9a-fA-F]{64}$"
      git_blob:
        description: a git blob id is 40 hexadecimal digits
        type: string
        pattern: "^[0-9a-fA-F]{40}$"
    if: {type: object}
    then:
      description: give one checksum, sha256 or git_blob
      oneOf: [{required: [sha256]}, {required: [git_blob]}]

  dataset:
    description: give either data or generate
    type: object
    additionalProperties: false
    oneOf: [{required: [data]}, {required: [generate]}]
    dependentRequired: {xml: [data], test: [data]}
    properties:
      data: {$ref: "#/$defs/file"}
      test: {$ref: "#/$defs/file"}
      xml: {$ref: "#/$defs/file"}
      # The reading options of docs/formats.md
      format: {type: string}
      encoding: {type: string}
      delimiter: {type: string}
      header: {type: boolean}
      quotes: {type: boolean}
      sheet: {type: [string, integer]}
      text_columns: {$ref: "#/$defs/columns"}
      label_columns: {$ref: "#/$defs/columns"}
      id_column: {type: [string, integer]}
      label_separator: {type: string}
      label_names: {type: [string, array, object]}
      long_form: {type: boolean}
      records: {type: string}
      quote_char: {type: string}
      label_threshold: {type: number}
      encoding_errors: {type: string}
      skip_unreadable: {type: boolean}
      label_language: {type: string}
      keep_html: {type: boolean}
      corrections: {type: string}
      relabel: {type: [string, object]}
      n_labels: {type: integer}
      stop_words: {type: string}
      keep_case: {type: boolean}
      strip_accents: {type: boolean}
      drop_numbers: {type: boolean}
      generate:
        type: object
        additionalProperties: false
        required: [documents, words, labels, cardinality, length]
        properties:
          documents: {type: integer, minimum: 10}
          words: {type: integer, minimum: 10}
          labels: {type: integer, minimum: 2}
          cardinality: {type: number, minimum: 1}
          length: {type: integer, minimum: 1}
      values: {enum: [counts, tfidf]}
      drop_empty: {type: boolean}
      sample: {type: integer, minimum: 2}
      move_labels_right_from: {type: integer, minimum: 0}
      main_only: {type: boolean}
      skip_methods: {$ref: "#/$defs/names"}
      fresh: {type: boolean}

  method:
    type: object
    additionalProperties: false
    dependentRequired: {variants_only: [variants], search_by: [search]}
    properties:
      model:
        description: a model is one of cflda's names, or module:name
        type: string
        pattern: "^([^:]*|\\w+(\\.\\w+)*:\\w+(\\.\\w+)*)$"
      input: {enum: [counts, text]}
      params: {$ref: "#/$defs/params"}
      headline: {$ref: "#/$defs/headline"}
      search:
        type: object
        minProperties: 1
        propertyNames: {type: string}
        additionalProperties: {type: array, minItems: 1}
      search_by: {type: string}
      variants_only: {type: boolean}
      variants:
        type: object
        propertyNames: {$ref: "#/$defs/name"}
        additionalProperties:
          type: object
          additionalProperties: false
          required: [params]
          properties:
            params: {$ref: "#/$defs/params"}
            headline: {$ref: "#/$defs/headline"}
            datasets: {$ref: "#/$defs/names"}
