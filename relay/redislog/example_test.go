package redislog_test

import (
	"net/http"

	"github.com/redis/go-redis/v9"

	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/relay/redislog"
)

func ExampleNew() {
	client := redis.NewClient(&redis.Options{Addr: "localhost:6379"})
	defer client.Close()

	hub := &relay.Hub{Log: redislog.New(client, "kitchen:relay:")}
	defer hub.Close()

	mux := http.NewServeMux()
	mux.HandleFunc("GET /generations/{id}", func(w http.ResponseWriter, r *http.Request) {
		hub.Subscribe(w, r, r.PathValue("id"))
	})
}
