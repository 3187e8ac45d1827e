# Two instances behind a balancer on localhost:50051 and :8080:
# docker compose -f deploy/compose.yaml up --build
name: cardtable

x-instance: &instance
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    CARDTABLE_REDIS: redis://redis:6379
    CARDTABLE_DATABASE: postgresql://cardtable:${POSTGRES_PASSWORD:-cardtable}@postgres/cardtable
    CARDTABLE_TRUSTED_PROXIES: "1"
    # The balancer is on loopback. Add the names under which you publish it.
    CARDTABLE_ALLOWED_HOSTS: localhost
    # Long enough for the balancer's health check to see the instance go.
    CARDTABLE_DRAIN_DELAY: 3s
  stop_grace_period: 20s
  read_only: true
  tmpfs: [/tmp]
  # The instances share their admin key: docker compose exec cardtable-1 cat /var/lib/cardtable/admin.key
  volumes: ["data:/var/lib/cardtable"]
  cap_drop: [ALL]
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_healthy

services:
  cardtable-1: *instance
  cardtable-2: *instance

  balancer:
    image: traefik:v3.7
    ports:
      # Give the instances --api-keys, and the balancer TLS, before you publish this more widely.
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    volumes:
      - ./traefik.yaml:/etc/traefik/traefik.yaml:ro
      - ./traefik-routes.yaml:/etc/traefik/routes.yaml:ro
    restart: unless-stopped
    depends_on: [cardtable-1, cardtable-2]

  redis:
    image: redis:8
    command: [redis-server, /etc/redis.conf, --protected-mode, "no"]
    volumes:
      - ./redis.conf:/etc/redis.conf:ro
      - redis-data:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
    restart: unless-stopped

  # Like Redis, it publishes no port. Set POSTGRES_PASSWORD before the first start if others share this network.
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: cardtable
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-cardtable}
    volumes: ["postgres-data:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cardtable]
      interval: 2s
    restart: unless-stopped

volumes:
  data:
  postgres-data:
  redis-data:
