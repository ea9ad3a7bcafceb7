# shellcheck shell=bash
# Installs the real agents that end2end/agents runs. Each function takes the folder to install into.

readonly AGENTS=end2end/agents
readonly UV=uv==0.13.15

# The packages' own scripts are not run: the programs are in their platform packages.
need_node_agents() {
    local folder=$1
    cmp -s $AGENTS/package-lock.json "$folder/installed" && return
    mkdir -p "$folder"
    cp $AGENTS/package{,-lock}.json "$folder"
    npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund
    cp $AGENTS/package-lock.json "$folder/installed"
}

# The pins are complete, and pip would take hours to resolve OpenLLMetry's.
need_python_agent() { PIP_NO_DEPS=1 need_python_environment "$1/$(basename "$2" .txt)" "$2"; }

# Leaves the new pins in the folder, from where a maintainer can copy them.
need_latest_agents() {
    local folder=$1 packages wanted name
    rm -rf "$folder"
    mkdir -p "$folder/requirements"
    echo '{"type": "module"}' >"$folder/package.json"
    # An alias stands for an older version, and stays at it.
    mapfile -t packages < <(node -p "Object.entries(require('./$AGENTS/package.json').dependencies)
        .map(([name, pin]) => name + '@' + (pin.startsWith('npm:') ? pin : 'latest')).join('\n')")
    # The newest of each package need not accept the newest of the others as its peer.
    npm install --prefix "$folder" --force --save-exact --ignore-scripts --no-audit --no-fund "${packages[@]}"
    echo $UV >"$folder/uv.txt"
    need_python_environment "$folder/uv" "$folder/uv.txt"
    for wanted in "$AGENTS"/requirements/*.in; do
        name=$(basename "$wanted" .in)
        "$folder/uv/bin/uv" pip compile --quiet --system-certs --no-header --no-annotate --python python3 "$wanted" \
            --output-file "$folder/requirements/$name.txt"
        need_python_agent "$folder" "$folder/requirements/$name.txt"
    done
}
