# Build from the repository's root: docker build -f docker/Dockerfile -t diorama .
# One image serves NVIDIA's GPUs, Mesa's and none. Recent AMD and Intel GPUs need trixie's Mesa.
ARG SUITE=bookworm

FROM debian:${SUITE}-slim AS build
WORKDIR /source
# The packages get a layer of their own, which outlasts changes to the sources.
COPY tools/install-packages.sh tools/
RUN tools/install-packages.sh build && tools/install-packages.sh deb
COPY . .
RUN make deb

FROM debian:${SUITE}-slim
# The package knows which libraries it needs.
COPY --from=build /source/build/deb/diorama_*.deb /tmp/
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data diorama \
    && install -d -o diorama -g diorama -m 700 /data /data/diorama \
    && apt-get update \
    && apt-get install -y --no-install-recommends /tmp/diorama_*.deb curl \
    && rm -rf /tmp/diorama_*.deb /var/lib/apt/lists/* /var/cache/apt
# NVIDIA's container toolkit mounts the driver, but older versions not the file that names it.
COPY docker/10_nvidia.json /usr/share/glvnd/egl_vendor.d/
COPY docker/entrypoint.sh /usr/local/bin/entrypoint
COPY docker/healthcheck.sh /usr/local/bin/healthcheck

USER 10001:10001
# Without `graphics` that toolkit leaves out EGL; `utility` brings nvidia-smi.
ENV DIORAMA_HOST=0.0.0.0 \
    XDG_DATA_HOME=/data \
    XDG_CACHE_HOME=/data/cache \
    NVIDIA_DRIVER_CAPABILITIES=graphics,utility
VOLUME /data
EXPOSE 7480
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["healthcheck"]
ENTRYPOINT ["entrypoint"]
CMD ["serve"]
