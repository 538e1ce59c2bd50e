# A cluster: NATS, three nodes and a balancer, which answers on this machine's port 7878.
#     docker compose -f deploy/docker/compose.yaml up --build
# Behind a proxy, set LABCADE_PUBLIC_URL in the environment.

name: labcade

x-node: &node
  build:
    context: ../..
    dockerfile: deploy/docker/Dockerfile
  depends_on:
    nats:
      condition: service_healthy
  environment:
    LABCADE_NATS: nats://nats:4222
    LABCADE_PUBLIC_URL: ${LABCADE_PUBLIC_URL:-http://localhost:7878}
  restart: unless-stopped
  # Time to hand its rooms over.
  stop_grace_period: 30s
  ulimits:
    nofile: 65536
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # It asks for no password, so none of its ports is published.
  nats:
    image: nats:2.10-alpine
    command: [--jetstream, --store_dir, /data, --http_port, "8222"]
    volumes: ["nats:/data"]
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8222/healthz"]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # The balancer's checks ask for a node by name, and a server answers only to its host's name.
  node1:
    <<: *node
    hostname: node1
    command: [--node, node1]
    volumes: ["node1:/data"]
  node2:
    <<: *node
    hostname: node2
    command: [--node, node2]
    volumes: ["node2:/data"]
  node3:
    <<: *node
    hostname: node3
    command: [--node, node3]
    volumes: ["node3:/data"]

  balancer:
    image: caddy:2-alpine
    depends_on: [node1, node2, node3]
    ports: ["127.0.0.1:7878:7878"]
    volumes: ["./balancer.Caddyfile:/etc/caddy/Caddyfile:ro"]
    ulimits:
      nofile: 262144
    restart: unless-stopped

volumes:
  nats:
  node1:
  node2:
  node3:
