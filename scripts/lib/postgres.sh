# shellcheck shell=bash
# A PostgreSQL server of the tests' own.

# Debian keeps the server's programs off the PATH.
postgres_programs() {
    local initdb
    for initdb in "$(command -v initdb)" /usr/lib/postgresql/*/bin/initdb; do
        [[ -x $initdb ]] && dirname "$(realpath "$initdb")" && return
    done
    return 1
}

# PostgreSQL refuses to run as root.
as_database_owner() {
    if ((EUID == 0)); then (cd / && runuser --user nobody -- "$@"); else "$@"; fi
}

pgbouncer_program() { command -v "${WHOSENT_TEST_PGBOUNCER:-pgbouncer}" || command -v /usr/sbin/pgbouncer; }

free_port() {
    node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })'
}

# Takes what pg_ctl is to do, to which data folder, and its options.
control() {
    as_database_owner "$(postgres_programs)/pg_ctl" "$1" --silent --wait --pgdata "$postgres_folder/$2" "${@:3}"
}

start_at_port() {
    control start "$1" --log "$postgres_folder/$1.log" -o "-h 127.0.0.1 -p $2 -k $postgres_folder -c max_connections=300"
}

# Sets WHOSENT_TEST_POSTGRES.
start_postgres() {
    local programs password
    programs=$(postgres_programs)
    export PATH=$PATH:$programs
    postgres_folder=$(mktemp -d)
    postgres_port=$(free_port)
    password=$(node -p 'crypto.randomUUID()')
    echo "$password" >"$postgres_folder/password"
    if ((EUID == 0)); then chown -R nobody "$postgres_folder"; fi
    as_database_owner "$programs/initdb" --pgdata "$postgres_folder/data" --username whosent --auth scram-sha-256 \
        --pwfile "$postgres_folder/password" --encoding UTF8 --no-locale --no-sync >/dev/null
    start_at_port data "$postgres_port"
    export WHOSENT_TEST_POSTGRES=postgres://whosent:$password@127.0.0.1:$postgres_port
}

crash_and_restart_postgres() { control restart data --mode immediate --log "$postgres_folder/data.log"; }

ask_postgres() { psql --no-psqlrc --no-align --tuples-only "$WHOSENT_TEST_POSTGRES/postgres" --command "$1"; }

start_standby() {
    as_database_owner "$(postgres_programs)/pg_basebackup" --dbname "$WHOSENT_TEST_POSTGRES/postgres" \
        --pgdata "$postgres_folder/standby" --write-recovery-conf --checkpoint fast --no-sync
    start_at_port standby "$(free_port)"
}

make_standby_synchronous() {
    ask_postgres "ALTER SYSTEM SET synchronous_standby_names = '*'" >/dev/null
    control reload data
    until [[ $(ask_postgres "SELECT sync_state FROM pg_stat_replication") == sync ]]; do sleep 0.1; done
}

# It falls behind from now on.
cut_off_standby() { control stop standby --mode fast; }

# The primary crashes, and the standby takes its place and its address.
fail_over() {
    control stop data --mode immediate
    control stop standby --mode fast 2>/dev/null || true
    start_at_port standby "$postgres_port"
    control promote standby
}

# Takes a line for PgBouncer's settings. Prints the URL through it, in transaction mode.
start_pgbouncer() {
    local port settings
    port=$(free_port)
    settings=$postgres_folder/pgbouncer-$port
    echo "\"whosent\" \"$(<"$postgres_folder/password")\"" >"$settings.users"
    printf '%s\n' '[databases]' "* = host=127.0.0.1 port=$postgres_port" '[pgbouncer]' 'listen_addr = 127.0.0.1' \
        "listen_port = $port" 'unix_socket_dir =' 'auth_type = scram-sha-256' "auth_file = $settings.users" \
        'pool_mode = transaction' 'default_pool_size = 60' "pidfile = $settings.pid" "logfile = $settings.log" "$*" >"$settings.ini"
    as_database_owner "$(pgbouncer_program)" --daemon --quiet "$settings.ini" >/dev/null
    until pg_isready --quiet --host 127.0.0.1 --port "$port"; do sleep 0.1; done
    echo "${WHOSENT_TEST_POSTGRES%:*}:$port/postgres"
}

pgbouncer_version() { "$(pgbouncer_program)" --version | sed -n 's/^PgBouncer //p'; }

stop_postgres() {
    [[ -d ${postgres_folder:-} ]] || return 0
    local file
    for file in "$postgres_folder"/pgbouncer-*.pid; do
        [[ ! -f $file ]] || kill "$(<"$file")" || true
    done
    for file in "$postgres_folder"/*/postmaster.pid; do
        [[ ! -f $file ]] || control stop "$(basename "$(dirname "$file")")" --mode immediate || true
    done
    rm -rf "$postgres_folder"
}
