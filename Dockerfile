FROM python:3.14-slim
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[postgres]" && rm -r /source \
    && useradd --system --create-home --home-dir /data comity
USER comity
ENV COMITY_DATA_DIR=/data COMITY_HOST=0.0.0.0
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["comity"]
CMD ["serve"]
