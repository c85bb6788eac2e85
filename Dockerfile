# The graphrec command, with its kernels compiled. See docs/deployment.md.
FROM python:3.14-slim AS build
ARG GRAPHREC_MAVEN_MIRROR
COPY . /source
RUN python -m venv /opt/graphrec && /opt/graphrec/bin/pip install --no-cache-dir /source
# This runs a Neo4j of its own, whose jars stay in this stage.
RUN NUMBA_CACHE_DIR=/opt/graphrec/kernels /opt/graphrec/bin/python -m graphrec.cli.precompile \
    && chmod -R a+rX /opt/graphrec/kernels

FROM python:3.14-slim
COPY --from=build /opt/graphrec /opt/graphrec
ENV PATH=/opt/graphrec/bin:$PATH HOME=/tmp NUMBA_CACHE_DIR=/tmp/kernels
WORKDIR /files
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
    CMD ["python", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
# numba reads its cache only from a folder that it can write.
ENTRYPOINT ["sh", "-c", "cp -RuT /opt/graphrec/kernels \"$NUMBA_CACHE_DIR\" && exec graphrec \"$@\"", "graphrec"]
CMD ["serve", "--host", "0.0.0.0"]
