# Build from the repository's root: docker build -f docker/Dockerfile -t diorama .
FROM debian:bookworm-slim AS build
WORKDIR /source
RUN apt-get update && apt-get install -y --no-install-recommends make
# The packages get a layer of their own, which outlasts changes to the sources.
COPY tools/install-packages.sh tools/
RUN tools/install-packages.sh build
COPY . .
RUN make LDFLAGS=-s

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl libassimp5 libcjson1 libcoin80c libdraco7 \
        libegl-mesa0 libegl1 libepoxy0 libfreetype6 libgl1 libgl1-mesa-dri libglib2.0-0 \
        libglu1-mesa libisal2 libjpeg62-turbo libmeshoptimizer2d libopengl0 libopenh264-7 \
        libpng16-16 libseccomp2 libsqlite3-0 libssl3 libturbojpeg0 libwebp7 libwebsockets17 \
        libcurl4 libhttp-parser2.9 libxml2 libxxhash0 libyuv0 libzip4 libzstd1 zlib1g \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 diorama \
    && install -d -o diorama -m 700 /data /data/diorama
COPY --from=build /source/build/diorama /source/build/diorama-import /usr/local/bin/
# The binary holds DejaVu Sans, whose licence must go with it.
COPY --from=build /usr/share/doc/fonts-dejavu-core/copyright /usr/share/doc/diorama/DejaVu-copyright
USER 10001
ENV XDG_DATA_HOME=/data
VOLUME /data
# NVIDIA's container toolkit leaves out its EGL driver unless asked for graphics.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics
EXPOSE 7480
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--show-error", "http://127.0.0.1:7480/healthz"]
ENTRYPOINT ["diorama", "serve", "--host", "0.0.0.0"]
