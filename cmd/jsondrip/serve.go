package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/eval"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/gateway"
	"github.com/jsondrip/jsondrip/retry"
)

// A serveConfig is the flags that only serve has. Those that need no more work go straight into
// the gateway's own settings.
type serveConfig struct {
	gateway                  gateway.Config
	upstream, listen, record string
	maxBody, maxSchema       limit
}

// maxExtraRate is far above any provider's limit, and keeps the rate's burst from overflow.
const maxExtraRate = 1e6

func (c *config) serveFlags(f *pflag.FlagSet) {
	s, g := &c.serve, &c.serve.gateway
	f.StringVar(&s.upstream, "upstream", "", "send requests to this base `URL`, such as https://api.openai.com/v1")
	f.StringVar(&s.listen, "listen", "127.0.0.1:4100", "listen at this `ADDRESS`")
	g.Constrain = gateway.Constraints[0]
	f.Var(oneOf{&g.Constrain, gateway.Constraints}, "constrain", "`HOW` the upstream is held to a schema: "+list(gateway.Constraints))
	f.StringVar(&c.registry, "registry", "", "offer the schemas in this `FOLDER` of NAME/VERSION.json files")
}

func (c *config) attemptFlags(f *pflag.FlagSet) {
	g := &c.serve.gateway
	f.IntVar(&g.Attempts, "attempts", retry.DefaultAttempts, "ask the client's model at most `N` times for one request")
	f.Float64Var(&g.ExtraRate, "extra-rate", 10, "make at most `N` extra requests a second, over all clients")
	g.Continue = gateway.Continuations[0]
	f.Var(oneOf{&g.Continue, gateway.Continuations}, "continue", "`HOW` a cut answer is continued: "+list(gateway.Continuations))
	f.StringVar(&g.RepairModel, "repair-model", "", "let this cheaper `MODEL` of the upstream mend a bad answer first")
}

func (c *config) recordFlags(f *pflag.FlagSet) {
	f.StringVar(&c.serve.record, "record", "", "append each answer that failed to `FILE`, for eval")
	f.IntVar(&c.serve.gateway.Sample, "sample", 0, "also record one good answer in `N`")
}

func (c *config) requestLimitFlags(f *pflag.FlagSet) {
	s := &c.serve
	f.DurationVar(&s.gateway.Timeout, "timeout", 30*time.Minute, "allow `D` for one request, with all of its attempts")
	c.idleTimeoutFlag(f)
	f.IntVar(&s.gateway.MaxRequests, "max-requests", 4096, "run at most `N` requests at one time")
	s.maxBody.value, s.maxSchema.value = 32<<20, 1<<20
	f.Var(amountFlag{&s.maxBody}, "max-body", "allow a request of this `SIZE`")
	f.Var(amountFlag{&s.maxSchema}, "max-schema", "allow a request's schema, or its list of tools, of this `SIZE`")
}

// checkServe is [config.check] for serve, which reads no input.
func (c *config) checkServe() (err error) {
	s, g := &c.serve, &c.serve.gateway
	switch {
	case len(c.files) > 0:
		return errors.New("serve takes only flags; give the provider's URL with --upstream")
	case g.Attempts < 1:
		return errors.New("--attempts must be at least 1")
	case g.MaxRequests < 1:
		return errors.New("--max-requests must be at least 1")
	case !(g.ExtraRate >= 0 && g.ExtraRate <= maxExtraRate):
		return fmt.Errorf("--extra-rate must be from 0 to %.0f", maxExtraRate)
	case g.Timeout <= 0 || c.idleTimeout < 0:
		return errors.New("--timeout must be positive, and --idle-timeout cannot be negative")
	case g.Sample < 0 || g.Sample > eval.MaxStandsFor:
		return fmt.Errorf("--sample must be from 0 to %d", eval.MaxStandsFor)
	case g.Sample > 0 && s.record == "":
		return errors.New("--sample needs --record")
	}
	g.Upstream, err = gateway.ParseUpstream(s.upstream)
	return errors.Join(err, c.checkReading())
}

// runGateway serves until ctx is done and the running requests have finished.
func (in *invocation) runGateway(ctx context.Context) (err error) {
	s, g := in.serve, in.serve.gateway
	g.Stream, g.Wire, g.Explain = in.stream, in.wire, in.limits.explain
	g.MaxBody, g.MaxSchema, g.Log = int(s.maxBody.value), int(s.maxSchema.value), log.New(notes{in.con}, "", 0)
	g.Schema, err = in.schemaOptions(ctx)
	if err == nil && in.registry != "" {
		g.Registry, err = in.loadRegistry(g.Schema)
	}
	if err != nil {
		return err
	}
	if s.record != "" {
		file, err := os.OpenFile(s.record, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600) // Answers may be private.
		if err != nil {
			return err
		}
		defer file.Close()
		g.Record = file
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return err
	}
	g.Log.Printf("listening; the base URL for clients is http://%s/v1", listener.Addr())
	return gateway.New(g).Serve(ctx, listener)
}

// notes puts each line of a log on standard error. The logger lets one goroutine write at a time.
type notes struct{ con *console.Console }

func (n notes) Write(line []byte) (int, error) {
	n.con.Note("%s", line[:len(line)-1])
	return len(line), nil
}
