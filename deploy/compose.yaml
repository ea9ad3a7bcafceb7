# Run it in an unpacked release archive. Put POSTGRES_PASSWORD, of letters and digits, into .env beside this file.
name: whosent

services:
  whosent:
    build:
      context: ..
      dockerfile: deploy/Containerfile
    environment:
      WHOSENT_DATABASE: postgres://whosent:${POSTGRES_PASSWORD:?set it in .env}@postgres/whosent
      WHOSENT_PUBLIC_URL: ${WHOSENT_PUBLIC_URL:-http://127.0.0.1:7380}
      # Behind a proxy on this host, set it to the gateway address of the containers' network.
      WHOSENT_TRUSTED_PROXIES:
    ports:
      - 127.0.0.1:7380:7380
    volumes:
      # The keys and the journal. The database does not open without them.
      - keys:/var/lib/whosent
    depends_on:
      postgres:
        condition: service_healthy
    # Requests under way get ten seconds.
    stop_grace_period: 15s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: whosent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, whosent]
      interval: 5s
    restart: unless-stopped

volumes:
  keys:
  database:
