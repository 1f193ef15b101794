// Gateway shows a model's JSON in a browser while it arrives. It replays
// recordings, or calls the OpenAI-compatible endpoint that its flags name, with
// the key in GATEWAY_API_KEY if that is set.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

//go:embed page recordings schemas
var shipped embed.FS

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var (
		address = flag.String("listen", "127.0.0.1:8080", "the `address` to listen on")
		baseURL = flag.String("endpoint", "", "the base `URL` of an OpenAI-compatible API, such as http://localhost:11434/v1")
		model   = flag.String("model", "", "the `name` of the model at the endpoint")
		folder  = flag.String("schemas", "", "a `folder` of schemas, as NAME/VERSION.json, in place of those shipped")
		delay   = flag.Duration("delay", 20*time.Millisecond, "the pause before each token of a recording")
		logText = flag.Bool("log-text", false, "log each error's text, which may quote the provider or the model")
	)
	flag.Parse()
	if (*baseURL == "") != (*model == "") {
		return errors.New("-endpoint and -model go together")
	}

	var from provider = replay{delay: *delay}
	if *baseURL != "" {
		from = endpoint{baseURL: *baseURL, model: *model, key: os.Getenv("GATEWAY_API_KEY")}
	}
	files := shippedFolder("schemas")
	if *folder != "" {
		files = os.DirFS(*folder)
	}
	schemas, err := loadSchemas(files)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		return err
	}
	fmt.Printf("Open http://%s\n", listener.Addr())
	return serve(ctx, listener, &gateway{provider: from, schemas: schemas, logText: *logText})
}

func serve(ctx context.Context, listener net.Listener, g *gateway) error {
	handler := g.handler()
	if isLoopback(listener.Addr().String()) {
		handler = loopbackOnly(handler)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	g.hub.Close() // Each open page gets a verdict, which ends its request.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return server.Shutdown(ctx)
}

func shippedFolder(name string) fs.FS {
	folder, _ := fs.Sub(shipped, name) // It fails only for a name that is no path.
	return folder
}
