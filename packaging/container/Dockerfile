# Build from the root of the repository: docker build --file packaging/container/Dockerfile .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package mailda && strip target/release/mailda

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin mailda \
    && install -d -o mailda -g mailda -m 700 /var/lib/mailda
COPY --from=build /source/target/release/mailda /usr/local/bin/mailda
USER 10001
ENV MAILDA_DATA=/var/lib/mailda
VOLUME /var/lib/mailda
EXPOSE 8425
ENTRYPOINT ["mailda"]
# The mail listeners have no sign-in, so none is opened. HTTP has no TLS, so publish it only through a proxy.
CMD ["serve", "--http", "0.0.0.0:8425"]
