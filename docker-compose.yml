# Temporal on PostgreSQL, its web UI and a worker, for one machine. Nothing here asks for a login, so every port stays
# on loopback. See docs/operating.md.
name: fieldwork

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  postgresql:
    <<: *confined
    image: postgres:16.11-alpine3.23
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
    networks: [database]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it makes a new database, PostgreSQL answers on its socket and then restarts.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 5s
      retries: 30

  # Makes or upgrades Temporal's tables, and exits.
  schema:
    <<: *confined
    image: temporalio/admin-tools:1.30.1
    user: temporal
    depends_on:
      postgresql: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    networks: [database]
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgresql -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    <<: *confined
    image: temporalio/server:1.30.1
    user: temporal
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgresql
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - { source: temporal, target: /etc/temporal/dynamic.yaml }
    networks: [database, default]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      retries: 30

  # Makes the namespace, and exits. A run can be shown, resumed and counted for as long as the retention.
  namespace:
    <<: *confined
    image: temporalio/admin-tools:1.30.1
    user: temporal
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        for try in $$(seq 30); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 8760h || true
          sleep 2
        done
        exit 1

  ui:
    <<: *confined
    image: temporalio/ui:2.34.0
    user: temporal
    restart: unless-stopped
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
      interval: 15s

  # Makes the folder that the store is mounted on, and exits. Docker would make it as root, in your workspace.
  folder:
    <<: *confined
    image: temporalio/admin-tools:1.30.1
    user: "1000:1000"
    network_mode: none
    working_dir: /workspace
    volumes:
      # The folder that holds fieldwork.yaml.
      - &workspace
        type: bind
        source: ${FIELDWORK_FOLDER:-./workspace}
        target: /workspace
        bind: { create_host_path: false }
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        mkdir -p .fieldwork && exit
        echo 'User 1000 may not write to FIELDWORK_FOLDER. Make the folder .fieldwork in it, and start again.' >&2
        exit 1

  # Its health check is the image's.
  worker:
    <<: *confined
    build: .
    init: true
    restart: unless-stopped
    # The two durations add up: FIELDWORK_GRACE, and more than the time that cancelled activities get to end.
    stop_grace_period: ${FIELDWORK_GRACE:-30}s20s
    depends_on:
      folder: { condition: service_completed_successfully }
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # These come from your shell, where it has them.
      FIELDWORK_TASK_QUEUE:
      FIELDWORK_DEPLOYMENT:
      FIELDWORK_BUILD_ID:
      FIELDWORK_VERSIONING:
      FIELDWORK_GRACE:
      FIELDWORK_OUTAGE_WAIT:
      FIELDWORK_COMMITTER:
      FIELDWORK_SIGNING_KEY:
      FIELDWORK_MODEL:
      FIELDWORK_MODEL_API:
      FIELDWORK_MODEL_BY_SPECIALIST:
      FIELDWORK_MODEL_EFFORT:
      FIELDWORK_MODEL_EFFORT_BY_SPECIALIST:
      FIELDWORK_MODEL_PRICES:
      FIELDWORK_MODEL_TIMEOUT:
      FIELDWORK_MODEL_RPM:
      FIELDWORK_MODEL_CONCURRENCY:
      FIELDWORK_CHECK_CONCURRENCY:
      FIELDWORK_SANDBOX:
      FIELDWORK_LOG:
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      GITHUB_TOKEN:
      GITLAB_TOKEN:
      GITEA_TOKEN:
      GITHUB_APP_ID:
      GITHUB_APP_PRIVATE_KEY:
      # These run inside the container.
      GITHUB_TOKEN_COMMAND:
      GITLAB_TOKEN_COMMAND:
      GITEA_TOKEN_COMMAND:
    ports: ["127.0.0.1:9464:9464", "127.0.0.1:9465:9465"]
    volumes:
      - *workspace
      - store:/workspace/.fieldwork

configs:
  temporal:
    content: |
      system.enableActivityEagerExecution:
        - value: true

networks:
  database:
    internal: true

volumes:
  database:
  store:
