#!/usr/bin/env bash
# A NATS server and three nodes on loopback, until Ctrl-C. Arguments go to every node.
#
#   PORT            the first node's port, which the others follow; 0 picks free ones (7878)
#   CLUSTER_DATA    where all four keep their data (target/cluster)
#   LABCADE_SERVER  the server program (target/release/labcade-server)
set -euo pipefail
# In process groups of their own, the nodes can be stopped before NATS is.
set -m

port=${PORT:-7878}
data=${CLUSTER_DATA:-target/cluster}
server=${LABCADE_SERVER:-target/release/labcade-server}
nodes=()
nats=

stop() {
    trap '' INT TERM
    for process in "${nodes[@]}" $nats; do
        kill "$process" 2>/dev/null || continue
        kill -CONT "$process" 2>/dev/null || true
        wait "$process" || true
    done
}
trap stop EXIT
trap 'exit 0' INT TERM

# Waits until a process has written a line with these words to its log, and prints what follows them.
await() {
    local process=$1 log=$2 words=$3
    until grep -q "$words" "$log" 2>/dev/null; do
        kill -0 "$process" 2>/dev/null || { cat "$log" >&2 && return 1; }
        sleep 0.1
    done
    sed -n "s|.*$words||p" "$log"
}

mkdir -p "$data"
rm -f "$data"/*.log
PATH=$PATH:/usr/sbin nats-server --addr 127.0.0.1 --port -1 --jetstream --store_dir "$data/nats" \
    </dev/null >"$data/nats.log" 2>&1 &
nats=$!
url=nats://$(await $nats "$data/nats.log" "Listening for client connections on ")
echo "NATS    $url (process $nats)"

for name in a b c; do
    "$server" --nats "$url" --node $name --bind "127.0.0.1:$port" --data "$data/$name" "$@" \
        </dev/null >"$data/$name.log" 2>&1 &
    nodes+=($!)
    address=$(await $! "$data/$name.log" "listening on ")
    echo "node $name  $address (process $!)"
    ((port == 0)) || ((++port))
done

echo
echo "Play on one node and watch on another. Kill a node, and its matches go on elsewhere."
echo "Logs are in $data, and the dashboard's token is in $data/a/admin-token. Ctrl-C stops all."
# With job control, this would also return when NATS is frozen for a trial.
set +m
wait $nats
