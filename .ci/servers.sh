# A PostgreSQL and a Redis of the tests' own, on free loopback ports. Source this, then: start_servers NEW_FOLDER

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

as_postgres() {
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

start_servers() {
  servers=$1
  postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  local postgres_port redis_port
  postgres_port=$(free_port)
  mkdir -m 755 "$servers" "$servers/postgres"
  [ "$(id -u)" != 0 ] || chown postgres "$servers/postgres"
  as_postgres "$postgres_bin/initdb" --auth=trust --username=postgres --encoding=UTF8 --locale=C.UTF-8 --no-sync \
    "$servers/postgres" >/dev/null
  as_postgres "$postgres_bin/pg_ctl" --pgdata="$servers/postgres" --log="$servers/postgres/log" --silent --wait start \
    --options="-c listen_addresses=127.0.0.1 -c port=$postgres_port -c unix_socket_directories= -c max_connections=200"
  redis_port=$(free_port)
  redis-server --bind 127.0.0.1 --port "$redis_port" --save '' --dir "$servers" >"$servers/redis.log" &
  redis_pid=$!
  export WATTWARD_TEST_DATABASE_URL="postgres://postgres@127.0.0.1:$postgres_port/postgres"
  export WATTWARD_TEST_REDIS_URL="redis://127.0.0.1:$redis_port"
}

stop_servers() {
  [ -z "${redis_pid:-}" ] || kill "$redis_pid"
  [ -z "${servers:-}" ] || as_postgres "$postgres_bin/pg_ctl" --pgdata="$servers/postgres" --mode=immediate --silent stop
}
