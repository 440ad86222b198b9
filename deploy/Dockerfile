# From the repository's root: docker build -f deploy/Dockerfile -t otel-consistency:0.1.0 .
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ARG EXTRAS=collector,postgres,bedrock,google,azure
COPY . /source
RUN python -m venv /opt/otel-consistency \
    && /opt/otel-consistency/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

FROM ${BASE}
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin consistency \
    && install -d -o 10001 -g 10001 -m 0700 /data
COPY --from=build /opt/otel-consistency /opt/otel-consistency

# Variables and not flags, so that `doctor` and the other commands find the same server and store.
# These listeners are beyond loopback, so `serve` will ask for tokens.
ENV PATH=/opt/otel-consistency/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    OTEL_CONSISTENCY_DATA_DIR=/data/store \
    OTEL_CONSISTENCY_OTLP_GRPC=0.0.0.0:4317 \
    OTEL_CONSISTENCY_OTLP_HTTP=0.0.0.0:4318 \
    OTEL_CONSISTENCY_HTTP=0.0.0.0:9464

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 4317 4318 9464
ENTRYPOINT ["otel-consistency"]
CMD ["serve"]
