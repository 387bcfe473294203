# A server, two workers and PostgreSQL on one machine. Copy .env.example here to .env, fill it in, and run:
#   docker compose -f deploy/compose.yaml up --build
name: pawl

x-environment: &environment
  DATABASE_URL: postgres://pawl:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/pawl
  PAWL_ENCRYPTION_KEYS: ${PAWL_ENCRYPTION_KEYS:?Set it in deploy/.env}
  PAWL_METRICS_TOKEN: ${PAWL_METRICS_TOKEN:-}
  PAWL_BLOB_STORE: /var/lib/pawl-blobs

x-pawl: &pawl
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  # Longer than PAWL_DRAIN_SECONDS, so that a stopping worker can hand its jobs back.
  stop_grace_period: 5m
  # bubblewrap makes namespaces and mounts /proc, which Docker's default profiles forbid. It needs no capability.
  security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
  cap_drop: [ALL]
  volumes: [blobs:/var/lib/pawl-blobs]
  depends_on:
    postgres:
      condition: service_healthy

services:
  server:
    <<: *pawl
    command: [serve]
    environment:
      <<: *environment
      PAWL_ADMIN_KEY: ${PAWL_ADMIN_KEY:?Set it in deploy/.env}
      PAWL_WORKER: 'false'
    # Pawl speaks plain HTTP. Put a proxy that ends TLS in front of this port.
    ports: ['127.0.0.1:4747:4747']

  worker:
    <<: *pawl
    command: [worker]
    environment: *environment
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    restart: unless-stopped
    environment:
      POSTGRES_USER: pawl
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=pawl]
      interval: 2s
      retries: 30

volumes:
  blobs:
  database:
