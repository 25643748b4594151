FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/wattward && /opt/wattward/bin/pip install --constraint constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/wattward /opt/wattward
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home wattward \
    && install --directory --owner wattward --group wattward --mode 700 /data
ENV PATH=/opt/wattward/bin:$PATH WATTWARD_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["wattward", "serve", "--host", "0.0.0.0"]
