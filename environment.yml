# conda env create -f environment.yml && conda activate cflda && snakemake
name: cflda
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
