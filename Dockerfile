# One image for every role. For a GPU: --build-arg EXTRAS=cluster,gpu
FROM python:3.11-slim-bookworm

ARG EXTRAS=cluster
COPY pyproject.toml constraints.txt README.md /source/
COPY engagecut /source/engagecut
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]" \
    && rm -r /source \
    && useradd --uid 10001 --create-home engagecut \
    && install -d -o engagecut -m 700 /data /cache

USER 10001
ENV ENGAGECUT_DATA_DIR=/data ENGAGECUT_CACHE_DIR=/cache HF_HOME=/cache/huggingface
ENTRYPOINT ["engagecut"]
CMD ["serve"]
