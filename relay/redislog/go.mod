module github.com/jsondrip/jsondrip/relay/redislog

go 1.26.0

replace github.com/jsondrip/jsondrip => ../../

require (
	github.com/alicebob/miniredis/v2 v2.40.0
	github.com/google/go-cmp v0.7.0
	github.com/redis/go-redis/v9 v9.24.0
	github.com/jsondrip/jsondrip v0.0.0-20270105165601-a8e42376e22a
)

require (
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/yuin/gopher-lua v1.1.1 // indirect
	go.uber.org/atomic v1.12.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
)
