# shellcheck shell=bash
# A PostgreSQL server of the tests' own.

# Debian keeps the server's programs off the PATH.
postgres_programs() {
    local initdb
    for initdb in "$(command -v initdb)" /usr/lib/postgresql/*/bin/initdb; do
        [[ -x $initdb ]] && dirname "$initdb" && return
    done
    return 1
}

# PostgreSQL refuses to run as root.
as_database_owner() {
    if ((EUID == 0)); then (cd / && runuser --user nobody -- "$@"); else "$@"; fi
}

# Sets WHOSENT_TEST_POSTGRES.
start_postgres() {
    local programs port password
    programs=$(postgres_programs)
    export PATH=$PATH:$programs
    postgres_folder=$(mktemp -d)
    port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })')
    password=$(node -p 'crypto.randomUUID()')
    echo "$password" >"$postgres_folder/password"
    if ((EUID == 0)); then chown -R nobody "$postgres_folder"; fi
    as_database_owner "$programs/initdb" --pgdata "$postgres_folder/data" --username whosent --auth scram-sha-256 \
        --pwfile "$postgres_folder/password" --encoding UTF8 --no-locale --no-sync >/dev/null
    as_database_owner "$programs/pg_ctl" start --silent --wait --pgdata "$postgres_folder/data" \
        --log "$postgres_folder/log" -o "-h 127.0.0.1 -p $port -k $postgres_folder -c max_connections=300"
    export WHOSENT_TEST_POSTGRES=postgres://whosent:$password@127.0.0.1:$port
}

crash_and_restart_postgres() {
    as_database_owner "$(postgres_programs)/pg_ctl" restart --silent --wait --mode immediate \
        --pgdata "$postgres_folder/data" --log "$postgres_folder/log"
}

stop_postgres() {
    [[ -d ${postgres_folder:-} ]] || return 0
    as_database_owner "$(postgres_programs)/pg_ctl" stop --silent --mode immediate --pgdata "$postgres_folder/data" || true
    rm -rf "$postgres_folder"
}
