module github.com/jsondrip/jsondrip

go 1.26.8

require github.com/google/go-cmp v0.7.0

require (
	github.com/tmaxmax/go-sse v0.12.0 // indirect
	pgregory.net/rapid v1.3.0 // indirect
)
