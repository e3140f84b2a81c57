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
        urls=untracked(lambda wildcards: json.dumps(STUDY.downloads[wildcards.file].urls)),
    message:
        "Fetching {wildcards.file}"
    shell:
        f"{JOB} download cflda.study.steps.download:download"
        " --urls {params.urls:q} --checksum {params.checksum}"
        " --output {output:q} 2> {log:q}"
