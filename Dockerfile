FROM python:3.11-slim

# The sources are mounted rather than copied, so that the image holds only the installed package.
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/requirements.lock "/source[lab]"
RUN useradd --create-home workbench && install -d -o workbench -m 700 /data

USER workbench
# Kernels that a worker compiles also serve the pages and the other workers.
ENV WORKBENCH_DATA=/data NUMBA_CACHE_DIR=/data/kernels WORKBENCH_ENCODER_CACHE=/data/encoders
VOLUME /data
EXPOSE 8000
CMD ["workbench", "serve", "--host", "0.0.0.0", "--no-link"]
