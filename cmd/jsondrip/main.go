// Command jsondrip prints the JSON in a language model's output while it
// arrives, and says how the output ended.
//
//	jsondrip stream [flags] [FILE]      a provider's response body
//	jsondrip parse  [flags] [FILE...]   a model's text, or many of them
//	jsondrip eval   [flags] FILE...     success rates over many saved outputs
//	jsondrip serve  --upstream URL      a gateway that checks every answer
//
// Run jsondrip --help for examples. The reference is docs/command.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/partial"
)

// The exit statuses.
const (
	exitComplete  = 0
	exitBad       = 1 // any outcome but complete and truncated
	exitUsage     = 2 // also an unreadable file or a bad schema
	exitTruncated = 3
)

func exitStatus(outcome partial.Outcome) int {
	switch outcome {
	case partial.Complete:
		return exitComplete
	case partial.Truncated:
		return exitTruncated
	}
	return exitBad
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // A second signal ends the program at once.
		if len(os.Args) > 1 && os.Args[1] == serveCommand {
			return // The gateway lets its running requests finish.
		}
		// A signal ends the stream, and its verdict is printed. That can block on a
		// pipe that nobody reads, so it gets only a moment.
		time.Sleep(time.Second)
		os.Exit(exitBad)
	})
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole command, and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	con := console.New(stdout, stderr, cancel)

	status, err := dispatch(ctx, args, stdin, con)
	con.Flush()
	err = cmp.Or(con.Err(), err)
	switch {
	case err == nil:
		return status
	case !errors.Is(err, syscall.EPIPE): // A reader that has had enough needs no message.
		con.Note("%v", err)
	}
	return exitUsage
}

// dispatch does what the arguments ask. An error means that it could not.
func dispatch(ctx context.Context, args []string, stdin io.Reader, con *console.Console) (int, error) {
	c, err := parseArgs(args)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%w (see %s --help)", err, strings.TrimSpace("jsondrip "+c.command))
	case c.help:
		con.Print(help(c.command))
		return exitComplete, nil
	case c.version:
		con.Print("jsondrip " + version() + "\n")
		return exitComplete, nil
	}
	in, err := newInvocation(ctx, c, stdin, con)
	switch {
	case err != nil:
		return 0, err
	case c.command == serveCommand:
		return exitComplete, in.runGateway(ctx)
	case c.command == evalCommand:
		return in.evaluate(ctx)
	case c.bulk:
		return in.parseAll(ctx)
	}
	return in.readOne(ctx)
}

// version is the release that was built. A checkout with no release behind it
// has only a v0.0.0 pseudo-version.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if v, ok := strings.CutPrefix(info.Main.Version, "v"); ok && !strings.HasPrefix(v, "0.0.0-") {
			return v
		}
	}
	return "0.3.0"
}
