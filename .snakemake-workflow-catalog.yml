# How the Snakemake workflow catalog tells its readers to run this workflow.
usage:
  mandatory-flags:
    desc: >-
      The rules import the cflda package and read files beside them, so run them in a clone of the
      repository, in the environment that `conda env create -f environment.yml` makes.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
