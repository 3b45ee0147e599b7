# The pages, two workers, PostgreSQL and Redis on one host. See docs/deployment.md.
name: workbench

x-workbench: &workbench
  build: .
  init: true
  restart: unless-stopped
  environment:
    WORKBENCH_PUBLIC_URL: ${WORKBENCH_PUBLIC_URL:?set it to the address that people open}
    WORKBENCH_BROKER_URL: redis://broker:6379/0
    WORKBENCH_ENCODERS: ${WORKBENCH_ENCODERS:-}
    DATABASE_URL: postgres://workbench@database/workbench
    PGPASSWORD: &password ${WORKBENCH_DATABASE_PASSWORD:?set it to a new secret}
  volumes:
    - data:/data

x-often: &often
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 2m

services:
  web:
    <<: *workbench
    command: workbench serve --host 0.0.0.0 --no-worker --no-link
    ports:
      - 127.0.0.1:8000:8000 # for a proxy on this host
    depends_on:
      database: { condition: service_healthy }
      broker: { condition: service_healthy }
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]

  worker:
    <<: *workbench
    command: workbench worker
    scale: 2
    depends_on:
      web: { condition: service_healthy } # it has migrated the database and made the secret key

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: workbench
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, workbench]

  broker:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # lost messages are sent again
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, ping]

volumes:
  data:
  database:
