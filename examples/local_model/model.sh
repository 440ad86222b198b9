#!/bin/sh
# Serve SmolLM2-360M-Instruct with llama.cpp on loopback, as "agent-model". The first call downloads and builds it.
#   model.sh FOLDER [Q8_0|Q5_1|Q4_0] [PORT] [more options for llama-server]
# Needs python3 with venv, and either llama.cpp on the PATH or micromamba to install it.
set -eu

folder=${1:?usage: model.sh FOLDER [Q8_0|Q5_1|Q4_0] [PORT]}
quantisation=${2:-Q8_0}
port=${3:-8080}
shift $(($# < 3 ? $# : 3))
mkdir -p "$folder"
folder=$(cd "$folder" && pwd)
PATH=$folder/env/bin:$PATH

if ! command -v llama-server >/dev/null; then
    micromamba create -y -q -p "$folder/env" -c conda-forge 'llama.cpp=9222=cpu*'
fi

# Each file gets its name only when it is whole, so an interrupted call can be repeated.
if [ ! -f "$folder/F16.gguf" ]; then
    python3 -m venv "$folder/converter"
    "$folder/converter/bin/pip" install -q gguf huggingface_hub safetensors
    HF_HUB_DISABLE_TELEMETRY=1 "$folder/converter/bin/python" "$(dirname "$0")/convert.py" \
        HuggingFaceTB/SmolLM2-360M-Instruct "$folder/partial.gguf"
    mv "$folder/partial.gguf" "$folder/F16.gguf"
fi

if [ ! -f "$folder/$quantisation.gguf" ]; then
    llama-quantize "$folder/F16.gguf" "$folder/partial.gguf" "$quantisation"
    mv "$folder/partial.gguf" "$folder/$quantisation.gguf"
fi

# Five slots, because llama.cpp refuses an n above their number.
exec llama-server --model "$folder/$quantisation.gguf" --alias agent-model \
    --host 127.0.0.1 --port "$port" --parallel 5 --ctx-size 5120 --cache-ram 512 "$@"
