# From the repository's root: docker build -f deploy/Dockerfile -t cardtable .
ARG BASE=python:3.13-slim
FROM $BASE AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/cardtable && /opt/cardtable/bin/pip install --no-cache-dir "/source[otel]"

FROM $BASE
COPY --from=build /opt/cardtable /opt/cardtable
RUN install -d -m 700 -o 65532 -g 65532 /var/lib/cardtable
# A container's disk goes with it, so players are kept only in a database that CARDTABLE_DATABASE names.
ENV PATH=/opt/cardtable/bin:$PATH \
    XDG_DATA_HOME=/var/lib \
    CARDTABLE_DATABASE=off \
    CARDTABLE_HOST=0.0.0.0 \
    CARDTABLE_LOG_FORMAT=json
USER 65532:65532
EXPOSE 50051 8080
ENTRYPOINT ["cardtable"]
CMD ["serve"]
