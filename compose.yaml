# `docker compose up -d` crawls and serves on http://localhost:8080. See docs/operations.md.

x-zfse: &zfse
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: { nofile: 16384 }
  environment:
    ZFSE_DNS_SERVERS: 172.28.53.53
  depends_on: [unbound]

services:
  zfse:
    <<: *zfse
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["workspace:/workspace"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://localhost:8080/healthz')"]

  # A crawl asks for millions of names, more than a provider's or a public resolver will answer.
  unbound:
    build: deploy/unbound
    restart: unless-stopped
    networks:
      default: { ipv4_address: 172.28.53.53 }

  # Whoever reaches a Dask scheduler can run code on its workers, so it publishes no port.
  scheduler:
    <<: *zfse
    profiles: [cluster]
    command: [dask, scheduler, --no-dashboard]

  worker:
    <<: *zfse
    profiles: [cluster]
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    deploy: { replicas: 2 }

networks:
  default:
    ipam:
      config: [{ subnet: 172.28.53.0/24, ip_range: 172.28.53.128/25 }]

volumes:
  workspace:
