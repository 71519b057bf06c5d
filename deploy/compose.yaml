# Written by `ry deploy render`, which replaces it.
name: railyard-team

x-client: &client
  image: "railyard:latest"
  restart: unless-stopped
  depends_on:
    dolt: {condition: service_healthy}
  env_file: [secrets/dolt.env, secrets/agent.env]
  volumes: ["./config:/etc/railyard:ro"]
  secrets:
    - {source: dolt-cert, target: /secrets/dolt.crt}
    - {source: git, target: /secrets/git-credentials}

services:
  dolt:
    image: "railyard:latest"
    restart: unless-stopped
    command: [ry-dolt, --dir=/data/dolt, --host=0.0.0.0, --port=3306, --idle=0, --tls-cert=/secrets/dolt.crt, --tls-key=/secrets/dolt.key]
    env_file: [secrets/dolt.env]
    volumes: ["dolt:/data"]
    secrets:
      - {source: dolt-cert, target: /secrets/dolt.crt}
      - {source: dolt-key, target: /secrets/dolt.key}
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/3306"]
      interval: 5s
      start_period: 5m
    stop_grace_period: 1m

  dashboard:
    <<: *client
    command: [ry, web, --host=0.0.0.0, --port=8080]
    env_file: [secrets/dolt.env]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/healthz"]

  yardmaster:
    <<: *client
    command: [ry, yardmaster, --standby]
    env_file: [secrets/dolt.env, secrets/agent.env, secrets/github.env]
    deploy: {replicas: 2}
    healthcheck:
      test: [CMD, sh, -c, "find /tmp/alive -mmin -3 | grep -q ."]
    stop_grace_period: 60s

  engine-backend:
    <<: *client
    command: [ry, engine, start, --track=backend, --drain=10m0s]
    deploy: {replicas: 6}
    healthcheck:
      test: [CMD, sh, -c, "find /tmp/alive -mmin -3 | grep -q ."]
    stop_grace_period: 660s

  engine-frontend:
    <<: *client
    command: [ry, engine, start, --track=frontend, --drain=10m0s]
    deploy: {replicas: 4}
    healthcheck:
      test: [CMD, sh, -c, "find /tmp/alive -mmin -3 | grep -q ."]
    stop_grace_period: 660s

volumes:
  dolt:

secrets:
  dolt-cert: {file: secrets/dolt.crt}
  dolt-key: {file: secrets/dolt.key}
  git: {file: secrets/git-credentials}
