# Caddy without root. Docker lets any user of a container listen on ports 80 and 443.
FROM caddy:2.10-alpine
RUN chown -R 10001 /data /config
COPY Caddyfile /etc/caddy/Caddyfile
USER 10001
