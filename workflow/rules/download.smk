rule download:
    output:
        DOWNLOAD,
    log:
        f"{LOGS}/download/{{file}}.log",
    priority: 10_000
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=200,
        turn=ALL_TURNS,
    params:
        # The checksum says all about the file: a new address or downloader changes nothing.
        checksum=lambda wildcards: STUDY.downloads[wildcards.file].checksum,
        url=untracked(lambda wildcards: STUDY.downloads[wildcards.file].url),
        skip=untracked(lambda wildcards: STUDY.skip_option(wildcards.file)),
    message:
        "Fetching {wildcards.file}"
    shell:
        "python -m cflda.study.steps.download --url {params.url:q} --checksum {params.checksum}"
        " --skip-option {params.skip} --output {output:q} 2> {log:q}"
