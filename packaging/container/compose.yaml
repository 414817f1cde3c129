# A Node behind an HTTPS proxy. See docs/installing.md.
name: mailda

services:
  mailda:
    build:
      context: ../..
      dockerfile: packaging/container/Dockerfile
    environment:
      MAILDA_RELAY: ${MAILDA_RELAY:-}
    volumes:
      - data:/var/lib/mailda
    restart: unless-stopped
    # The Node takes up to 30 seconds to finish its work.
    stop_grace_period: 40s

  proxy:
    image: caddy:2
    environment:
      MAILDA_DOMAIN: ${MAILDA_DOMAIN:?Set MAILDA_DOMAIN in .env, such as mailda.example.com}
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      - mailda
    restart: unless-stopped

volumes:
  data:
  certificates:
