FROM debian:stable-slim
RUN apt-get update && apt-get install -y --no-install-recommends unbound && rm -r /var/lib/apt/lists/*
COPY unbound.conf /etc/unbound/unbound.conf
CMD ["unbound", "-d", "-p"]
