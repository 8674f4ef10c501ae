# PostgreSQL for a store that many processes share and, with "--profile server", a server on it. See docs/guides/deploying.md.
services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: custody
      POSTGRES_DB: custody
      POSTGRES_PASSWORD: "${CUSTODY_DB_PASSWORD:?set it to a password of your own, for example from openssl rand -hex 24}"
      POSTGRES_INITDB_ARGS: --data-checksums
    ports:
      # Loopback only. Turn on TLS before you publish it to other hosts.
      - "127.0.0.1:${CUSTODY_DB_PORT:-5432}:5432"
    volumes:
      - data:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that first sets up the volume listens only on its socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=custody", "--dbname=custody"]
      interval: 2s
      retries: 30

  custody:
    profiles: [server]
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    command: ["serve", "--bind", "0.0.0.0", "--allow-host", "custody"]
    environment:
      CUSTODY_STORE: "postgres://custody:${CUSTODY_DB_PASSWORD}@postgres:5432/custody"
      # The server says so if it is missing. To demand it here would stop PostgreSQL from starting alone.
      CUSTODY_SIGNING_KEY: "${CUSTODY_SIGNING_KEY:-}"
    ports:
      # Loopback only, since it speaks plain HTTP.
      - "127.0.0.1:${CUSTODY_PORT:-7431}:7431"
    volumes:
      # The newest checkpoint, kept apart from the database that it vouches for.
      - server:/data
    # It gives the requests in flight eight seconds, and then signs a checkpoint.
    stop_grace_period: 30s

volumes:
  data:
  server:
