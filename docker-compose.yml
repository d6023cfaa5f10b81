# cp deploy/example.env .env, fill it in, then: docker compose up. See docs/cluster.md.
name: engagecut

x-hardened: &hardened
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]

x-common-environment: &common-environment
  ENGAGECUT_HOST: 0.0.0.0
  ENGAGECUT_PORT: "8501"
  ENGAGECUT_PUBLIC_URL: https://${DOMAIN:?Set DOMAIN in .env}
  ENGAGECUT_TLS_PROXY: "true"
  ENGAGECUT_METRICS_TOKEN: ${METRICS_TOKEN:-}
  ENGAGECUT_MEDIA_PUBLIC_ADDRESS: ${PUBLIC_ADDRESS:?Set PUBLIC_ADDRESS in .env}
  ENGAGECUT_MEDIA_PORTS: 40000-40099
  ENGAGECUT_TURN_URL: ${TURN_URL:-}
  ENGAGECUT_TURN_SECRET: ${TURN_SECRET:-}

x-role-environment: &role-environment
  <<: *common-environment
  ENGAGECUT_KAFKA: kafka:9092
  ENGAGECUT_DATABASE_URL: postgresql://engagecut:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/engagecut

x-engagecut: &engagecut
  <<: *hardened
  build: .
  init: true
  cap_drop: [ALL]
  volumes: ["data:/data", "cache:/cache"]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8501/healthz')"]
    interval: 10s
    start_period: 5m

x-role: &role
  <<: *engagecut
  profiles: [cluster]
  environment: *role-environment
  depends_on:
    kafka: {condition: service_healthy}
    postgres: {condition: service_healthy}

x-proxy: &proxy
  <<: *hardened
  build: {context: deploy, dockerfile: proxy.Dockerfile}
  ports: ["80:80", "443:443"]
  volumes: ["certificates:/data"]
  healthcheck:
    test: [CMD, wget, -q, --spider, "http://127.0.0.1:2020/healthz"]

services:
  ingest:
    <<: *role
    command: [role, ingest]
    hostname: ingest  # Its spool is named after it.
    ports: ["40000-40099:40000-40099/udp"]

  ingest-gpu:
    <<: *role
    profiles: [gpu]
    build: {context: ., args: {EXTRAS: "cluster,gpu"}}
    command: [role, ingest, --device, gpu]
    hostname: ingest-gpu
    environment:
      <<: *role-environment
      ENGAGECUT_MEDIA_PORTS: 40100-40399
    ports: ["40100-40399:40100-40399/udp"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  worker:
    <<: *role
    command: [role, worker]

  editor:
    <<: *role
    command: [role, editor]

  dashboard:
    <<: *role
    command: [role, dashboard]

  proxy:
    <<: *proxy
    profiles: [cluster]
    environment:
      DOMAIN: ${DOMAIN}
      INGEST: ${INGEST:-ingest:8501}
      DASHBOARD: dashboard:8501

  kafka:
    <<: *hardened
    profiles: [cluster]
    image: apache/kafka:4.1.1
    user: appuser
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:9092"]
      interval: 30s
      start_period: 1m

  postgres:
    <<: *hardened
    profiles: [cluster]
    image: postgres:15-bookworm
    user: postgres
    environment:
      POSTGRES_USER: engagecut
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, engagecut]
      interval: 5s

  clinic:
    <<: *engagecut
    profiles: [clinic]
    command: [serve]
    environment: *common-environment
    ports: ["40000-40099:40000-40099/udp"]

  clinic-proxy:
    <<: *proxy
    profiles: [clinic]
    environment:
      DOMAIN: ${DOMAIN}
      INGEST: clinic:8501
      DASHBOARD: clinic:8501

  turn:
    <<: *hardened
    profiles: [turn]
    image: coturn/coturn:4.6
    user: nobody
    entrypoint: [sh, -c, 'exec turnserver --static-auth-secret="$${TURN_SECRET:?Set TURN_SECRET in .env}" "$$@"', turnserver]
    environment:
      TURN_SECRET: ${TURN_SECRET:-}
    command:
      - -n
      - --use-auth-secret
      - --realm=${DOMAIN}
      - --no-cli
      - --no-tls
      - --no-dtls
      - --no-tcp-relay
      - --log-file=stdout
      # It relays to our own media address and to nothing else.
      - --denied-peer-ip=0.0.0.0-255.255.255.255
      - --denied-peer-ip=::-ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff
      - --allowed-peer-ip=${PUBLIC_ADDRESS}
    ports: ["3478:3478", "3478:3478/udp"]
    healthcheck:
      test: [CMD, turnutils_stunclient, 127.0.0.1]

volumes:
  cache:
  certificates:
  data:
  kafka:
  postgres:
