# PostgreSQL for a store that many processes share. See docs/production.md.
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

volumes:
  data:
