#!/usr/bin/env bats
# The usual tools for --load, each against a real server on loopback.
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide,sanitized
load common

REDIS=(redis-server --bind 127.0.0.1 --port @PORT@ --save '' --dir @DIR@)
WEB=(--prepare='sed "s/PORT/@PORT@/" nginx.conf >@DIR@/nginx.conf' -- nginx -p @DIR@ -e stderr -c nginx.conf)

write_nginx_conf() {
    cat >nginx.conf <<'END'
daemon off;
master_process off;
pid pid;
events {}
http {
    access_log off;
    client_body_temp_path a; proxy_temp_path a; fastcgi_temp_path a; uwsgi_temp_path a; scgi_temp_path a;
    server { listen 127.0.0.1:PORT; location /ok { return 200 "ok"; } location / { return 503; } }
}
END
}

# reads LOAD THROUGHPUT P99_MS SERVER... expects the figures that two awk programs find in the load's output.
reads() {
    exits 0 exec --alloc=jemalloc --forks=1 --output=r.json --load="$1 | tee printed" "${@:4}"
    holds r.json '.cases[0].forks[0].scores | (.throughput / $rate - 1 | fabs) < 1e-4 and
        if $p99 then (.p99 - $p99 | fabs) <= 1e-4 * $p99 else .p99 == null end' \
        --argjson rate "$(awk "$2" printed)" --argjson p99 "$(awk "$3" printed | grep . || echo null)"
    contains "$output" "throughput (/s)"
}

@test "wrk is ranked by throughput, and its latency is in ms whatever it printed" {
    write_nginx_conf
    reads 'wrk -t1 -c2 -d1s --latency http://127.0.0.1:@PORT@/ok' '/^Requests.sec/ { print $2 }' \
        '$1 == "99%" { print $2 * (/us$/ ? 0.001 : /ms$/ ? 1 : 1000) }' "${WEB[@]}"
    holds r.json '.metric == null and .scores[0].name == "throughput"'
    refuses "this wrk runs for a set time" exec --metric=time --load='wrk -d1s http://127.0.0.1:@PORT@/' -- true
}

@test "ab is ranked by throughput for a fixed length, and by time for a fixed count" {
    write_nginx_conf
    local figures=('/^Requests per/ { print $4 }' '$1 == "99%" { print $2 }')
    reads 'ab -q -n 2000 -c 2 http://127.0.0.1:@PORT@/ok' "${figures[@]}" "${WEB[@]}"
    holds r.json '.metric == "time"'
    reads 'ab -qt 1 -n 2000 http://127.0.0.1:@PORT@/ok' "${figures[@]}" "${WEB[@]}"
    holds r.json '.metric == null'
}

@test "a load that reports failed requests does not count" {
    write_nginx_conf
    for tool in 'wrk -t1 -c1 -d1s' 'ab -n 100'; do
        exits 3 exec --alloc=system --forks=1 --load="$tool http://127.0.0.1:@PORT@/gone" "${WEB[@]}"
        contains "$output" "the load reports failed requests"
    done
    exits 3 soak --duration=20s --load='ab -n 100 http://127.0.0.1:@PORT@/gone' "${WEB[@]}"
    contains "$output" "the load reports failed requests"
}

@test "a malloc that cuts the throughput loses, for a fixed length and for a fixed count" {
    write_nginx_conf
    for load in 'wrk -t1 -c4 -d1s' 'ab -qk -c 4 -n 5000'; do
        exits 0 exec --alloc="system,$MOCKS/padded.so:env=MOCK_PADDING=10000000" --forks=3 \
            --output=r.json --load="$load http://127.0.0.1:@PORT@/ok" "${WEB[@]}"
        holds r.json '.cases[1].relative | .to == "system" and .ratio > 2'
    done
}

@test "redis-benchmark is read in each of its forms, and over all its tests" {
    local load='redis-benchmark -p @PORT@ -n 3000 -t set,get'
    reads "$load" '/throughput summary/ { time += 1 / $3 } END { print 2 / time }' \
        '/p99/ { getline; if ($5 > most) most = $5 } END { print most }' -- "${REDIS[@]}"
    reads "$load --csv" 'BEGIN { FS = "\",\"" } NR > 1 { time += 1 / $2 } END { print 2 / time }' \
        'BEGIN { FS = "\",\"" } NR > 1 && $7 > most { most = $7 } END { print most }' -- "${REDIS[@]}"
    reads "${load%,get} -q" '/requests per second/ { print $(NF - 5) }' '' -- "${REDIS[@]}"
    exits 0 exec --alloc=jemalloc --forks=1 --load="$load >/dev/null" -- "${REDIS[@]}"
}

@test "pgbench is read, and is ranked by throughput for a fixed length" {
    local bin as_user=() folder
    bin=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | tail -1)")
    if ((EUID == 0)); then as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups); fi
    folder=$(mktemp -d -p /tmp)
    chmod 777 "$folder"
    "${as_user[@]}" "$bin/initdb" --no-sync -U bench "$folder/data" >/dev/null 2>&1
    echo 'select 1' >one.sql
    reads "$bin/pgbench -h 127.0.0.1 -p @PORT@ -U bench -nT 1 -f one.sql postgres" '/^tps/ { print $3 }' '' \
        --ready="$bin/pg_isready -h 127.0.0.1 -p @PORT@" -- \
        "${as_user[@]}" "$bin/postgres" -D "$folder/data" -h 127.0.0.1 -p @PORT@ -k ''
    rm -r "$folder"
    holds r.json '.metric == null'
}
