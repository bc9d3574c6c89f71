FROM python:3.11-slim

# Without an index, pip takes Torch's CUDA build, which also runs with no GPU. docs/install.md has the choice.
ARG TORCH_INDEX=""
RUN pip install --no-cache-dir torch==2.13.0 ${TORCH_INDEX:+--index-url "$TORCH_INDEX"}

COPY . /source
RUN pip install --no-cache-dir "/source[servers,onnx]" && useradd --create-home studio

USER studio
WORKDIR /home/studio
ENV ANIMESTUDIO_HOME=/home/studio/data
ENTRYPOINT ["animestudio"]
