FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags '-s -w' -o /jev-mcp ./cmd/jev-mcp

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-dejavu-core tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home jev
COPY --from=build /jev-mcp /usr/local/bin/
COPY LICENSE NOTICE /usr/share/doc/jev-mcp/
USER jev
WORKDIR /home/jev
# Docker's default profile denies the namespaces that Chromium's sandbox needs,
# so the container is the boundary.
ENV JEV_MCP_BROWSER_ARGS=--no-sandbox
# tini reaps the browser's processes.
ENTRYPOINT ["tini", "--", "jev-mcp"]
