FROM python:3.13-slim

# Such as "[semantic]" or "[semantic,cluster]".
ARG EXTRAS="[cluster]"

COPY pyproject.toml README.md /src/
COPY zfse /src/zfse
RUN pip install --no-cache-dir "/src${EXTRAS}" \
    && rm -r /src \
    && useradd --create-home --uid 1000 zfse \
    && install -d -o zfse -g zfse /workspace

USER zfse
WORKDIR /workspace
VOLUME /workspace

# Inside the container; which of the host's addresses it is published on is up to `docker run -p`.
ENV ZFSE_LISTEN_ADDR=0.0.0.0
EXPOSE 8080

CMD ["sh", "-c", "zfse init && exec zfse run --serve"]
