# Written by `ry deploy render`, which replaces it.
# Its context is Railyard's source: docker build -f Dockerfile -t railyard:latest PATH_TO_RAILYARD_SOURCE
# For more tools, build an image of your own FROM this one.
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make install PREFIX=/out

FROM node:22-trixie-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ca-certificates curl git kubectl openssh-client procps tini \
 && rm -rf /var/lib/apt/lists/*
RUN npm install --global @anthropic-ai/claude-code
COPY --from=build /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH
COPY --from=build /out/bin /usr/local/bin
RUN useradd --uid 10001 --create-home railyard \
 && install -d -o railyard /data \
 && git config --system credential.helper '!f() { [ "$1" != get ] || cat /secrets/git-credentials; }; f'
USER 10001
WORKDIR /home/railyard
ENV RY_CONFIG=/etc/railyard/railyard.yaml RY_ALIVE_FILE=/tmp/alive
ENTRYPOINT ["tini", "--"]
CMD ["ry", "help"]
