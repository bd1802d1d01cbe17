#!/bin/sh
# A load for Redis: it writes, grows and deletes sessions, and then prints a digest of what is left.
#   sessions.sh PORT
set -eu

awk 'function below(limit) { state = (state * 75 + 74) % 65537; return state % limit }
BEGIN {
    for (i = 0; i < 700; i++) filler = filler "x"
    for (i = 0; i < 42000; i++) {
        id = below(9000)
        print "HSET session:" id " field" below(12) " " i substr(filler, 1, below(700))
        print "RPUSH log:" id " " i substr(filler, 1, below(40))
        if (i % 5 == 0) print "DEL session:" below(9000) " log:" below(9000)
    }
}' | redis-cli -p "$1" --pipe

redis-cli -p "$1" eval '
    local digest = ""
    for id = 0, 8999, 3 do
        local fields = redis.call("HVALS", "session:" .. id)
        table.sort(fields)
        digest = redis.sha1hex(digest .. table.concat(fields) .. table.concat(redis.call("LRANGE", "log:" .. id, 0, -1)))
    end
    return digest' 0
