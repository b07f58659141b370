FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /ecluse ./cmd/ecluse

# Hooks need a shell, and repos need git. Add what your own hooks run on top of this image.
FROM debian:stable-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --user-group --home-dir /var/lib/ecluse ecluse \
 && install -d -m 0700 -o ecluse -g ecluse /var/lib/ecluse
COPY --from=build /ecluse /usr/bin/ecluse
USER ecluse
ENV ECLUSE_CONFIG=/etc/ecluse ECLUSE_DATA=/var/lib/ecluse ECLUSE_LISTEN=0.0.0.0:7420
VOLUME /var/lib/ecluse
EXPOSE 7420
ENTRYPOINT ["tini", "--", "ecluse"]
CMD ["serve"]
