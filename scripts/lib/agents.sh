# shellcheck shell=bash
# Installs the real agents that end2end/agents runs. Each function takes the folder to install into.

readonly AGENTS=end2end/agents
readonly UV=uv==0.13.15

# The packages' own scripts are not run: the programs are in their platform packages.
# A second argument names another folder with pins.
need_node_agents() {
    local folder=$1 pins=${2:-$AGENTS}
    cmp -s "$pins/package-lock.json" "$folder/installed" && return
    mkdir -p "$folder"
    cp "$pins"/package{,-lock}.json "$folder"
    npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund
    cp "$pins/package-lock.json" "$folder/installed"
}

# Gemini CLI, Copilot CLI and OpenCode are large, and scripts/test does without them.
need_import_only_agents() { need_node_agents "$1/import-only" $AGENTS/import-only; }

# The pins are complete, and pip would take hours to resolve OpenLLMetry's.
need_python_agent() { PIP_NO_DEPS=1 need_python_environment "$1/$(basename "$2" .txt)" "$2"; }

need_latest_node_agents() {
    local folder=$1 pins=$2 packages
    mkdir -p "$folder"
    echo '{"type": "module"}' >"$folder/package.json"
    # An alias stands for an older version, and stays at it.
    mapfile -t packages < <(node -p "Object.entries(require('./$pins/package.json').dependencies)
        .map(([name, pin]) => name + '@' + (pin.startsWith('npm:') ? pin : 'latest')).join('\n')")
    # The newest of each package need not accept the newest of the others as its peer.
    npm install --prefix "$folder" --force --save-exact --ignore-scripts --no-audit --no-fund "${packages[@]}"
}

# Leaves the new pins in the folder, from where a maintainer can copy them.
need_latest_agents() {
    local folder=$1 wanted name
    rm -rf "$folder"
    mkdir -p "$folder/requirements"
    need_latest_node_agents "$folder" $AGENTS
    need_latest_node_agents "$folder/import-only" $AGENTS/import-only
    echo $UV >"$folder/uv.txt"
    need_python_environment "$folder/uv" "$folder/uv.txt"
    for wanted in "$AGENTS"/requirements/*.in; do
        name=$(basename "$wanted" .in)
        "$folder/uv/bin/uv" pip compile --quiet --system-certs --no-header --no-annotate --python python3 "$wanted" \
            --output-file "$folder/requirements/$name.txt"
        need_python_agent "$folder" "$folder/requirements/$name.txt"
    done
}
