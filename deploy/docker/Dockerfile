# The server, with the browser client inside it. From the top of the sources:
#     docker build -f deploy/docker/Dockerfile -t labcade .

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN make browser-client \
    && deploy/setup/packages.sh dist \
    && cargo build --locked --profile optimised -p labcade-server \
    && deploy/dist/licences.py >target/THIRD-PARTY.txt

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home labcade \
    && install -d -o labcade -m 700 /data
COPY --from=build /src/target/optimised/labcade-server /usr/local/bin/
COPY --from=build /src/LICENSE /src/target/THIRD-PARTY.txt /usr/share/doc/labcade/
USER 10001
ENV LABCADE_BIND=0.0.0.0:7878 LABCADE_LAB=true LABCADE_DATA=/data
VOLUME /data
EXPOSE 7878
HEALTHCHECK --interval=5s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:7878/healthz"]
ENTRYPOINT ["labcade-server"]
