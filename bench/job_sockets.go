package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

const (
	sockets = 100

	// eventPause is long enough that a client reads each event by itself.
	eventPause = 3 * time.Millisecond
)

// socketTrials is job 4s: the processor time of job 4 on real connections, beside that of
// only copying the bytes. The provider is another process, so its time is not counted.
func (in inputs) socketTrials() []trial {
	return trials("4s", []input{in.labs}, func(w input) match {
		bodies := chatFormat.bodies(w)
		provider := &providerProcess{seed: in.seed}
		side := func(name string, read func(*http.Response, workload.Body) error) timing.Side {
			return &socketSide{name, provider, bodies, read}
		}
		ours := side(us, func(response *http.Response, b workload.Body) error {
			s := stream.New(sse.Read(response))
			defer s.Close()
			got, err := w.fill(s, glance)
			return cmp.Or(err, provider.whileVerifying(func() error { return checkFilled(b.Text, got) }))
		})
		copying := side("io.Copy", func(response *http.Response, b workload.Body) error {
			size, err := io.Copy(io.Discard, response.Body)
			return cmp.Or(err, same(int(size), len(b.Wire)))
		})
		theirs := side(chatFormat.sdk.name, func(response *http.Response, b workload.Body) error {
			text, err := readGoOpenAI(response)
			return cmp.Or(err, same(text, b.Raw))
		})
		return match{ours, []peer{{copying, target{within: 1.2}}, {Side: theirs}}, perToken}
	})
}

// A socketSide reads a response on each of many connections at once.
type socketSide struct {
	name     string
	provider *providerProcess
	bodies   []workload.Body
	read     func(*http.Response, workload.Body) error
}

func (s *socketSide) Name() string { return s.name }
func (s *socketSide) Close()       { s.provider.stop() }

func (s *socketSide) Verify() error {
	if err := s.provider.start(); err != nil {
		return err
	}
	s.provider.verifying = true
	defer func() { s.provider.verifying = false }()
	_, err := s.Work(0)
	return err
}

func (s *socketSide) Work(time.Duration) (effort timing.Effort, err error) {
	failures := make([]error, sockets)
	var readers sync.WaitGroup
	before := processorTime()
	for i := range sockets {
		index := i % len(s.bodies)
		effort.Units += s.bodies[index].TokenCount()
		readers.Go(func() { failures[i] = s.fetch(index) })
	}
	readers.Wait()
	effort.Time = processorTime() - before
	return effort, cmp.Or(failures...)
}

// socketClient keeps its connections, so that no round but the first pays for making them.
var socketClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: sockets}}

func (s *socketSide) fetch(index int) error {
	response, err := socketClient.Get(s.provider.url + "/" + strconv.Itoa(index))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return s.read(response, s.bodies[index])
}

// processorTime returns what this process has used so far, in the kernel too.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A providerProcess is this program, run again with -provide.
type providerProcess struct {
	seed      uint64
	verifying bool // outputs are checked in full, which costs too much to be timed

	url     string
	process *exec.Cmd
	stdin   io.Closer
}

func (p *providerProcess) whileVerifying(check func() error) error {
	if p.verifying {
		return check()
	}
	return nil
}

func (p *providerProcess) start() error {
	if p.process != nil {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	process := exec.Command(self, "-provide", "-seed", strconv.FormatUint(p.seed, 10))
	process.Stderr = os.Stderr
	stdin, inErr := process.StdinPipe()
	stdout, outErr := process.StdoutPipe()
	if err := cmp.Or(inErr, outErr, process.Start()); err != nil {
		return err
	}
	p.process, p.stdin = process, stdin
	line, err := bufio.NewReader(stdout).ReadString('\n')
	p.url = strings.TrimSpace(line)
	return err
}

func (p *providerProcess) stop() {
	if p.process != nil {
		p.stdin.Close()
		_ = p.process.Wait() // A failure has shown itself as a missing response.
		p.process = nil
	}
}

// provide serves the Chat responses of a workload on loopback, an event at a time. It
// prints its URL, and stops when standard input ends.
func provide(out io.Writer, w input) error {
	var responses [][]string
	for _, body := range chatFormat.bodies(w) {
		responses = append(responses, body.Events())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Any end of it means that the parent has gone.
		listener.Close()
	}()
	fmt.Fprintf(out, "http://%s\n", listener.Addr())
	err = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		index, _ := strconv.Atoi(strings.Split(r.URL.Path, "/")[1]) // Only the parent asks.
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range responses[index] {
			time.Sleep(eventPause)
			_, _ = io.WriteString(w, event) // The client checks what it got.
			w.(http.Flusher).Flush()
		}
	}))
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
