package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
)

// gatewayTrials is the job "gateway": the processor time of jsondrip serve for each event of a
// streamed answer with a schema, beside that of a proxy that only copies. Each is a process of
// its own. The provider and the clients are in this one, so their time is not counted.
func (in inputs) gatewayTrials() []trial {
	return trials("gateway", []input{in.labs}, func(w input) match {
		bodies := chatFormat.bodies(w)
		ours := &proxySide{name: us, schema: w.schema, bodies: bodies, start: func(upstream string) (*server, error) { return startGateway(upstream) }}
		copying := &proxySide{name: "ReverseProxy", schema: w.schema, bodies: bodies, start: startReverseProxy}
		return match{ours, []peer{{copying, target{within: 1.25}}}, perEvent}
	})
}

// A proxySide passes a response on each of many connections at once.
type proxySide struct {
	name   string
	schema string
	bodies []workload.Body
	start  func(upstream string) (*server, error)

	provider *httptest.Server
	proxy    *server
}

func (s *proxySide) Name() string { return s.name }

func (s *proxySide) Close() {
	if s.proxy != nil {
		_ = s.proxy.stop() // A failure has shown itself as a missing response.
	}
	s.provider.Close()
}

func (s *proxySide) Verify() (err error) {
	s.provider = serveByQuery(func(w http.ResponseWriter, _ *http.Request, i int) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range s.bodies[i].Events() {
			time.Sleep(proxyPause)
			_, _ = io.WriteString(w, event) // The client checks what it got.
			w.(http.Flusher).Flush()
		}
	})
	s.proxy, err = s.start(s.provider.URL)
	if err != nil {
		return err
	}
	_, err = s.fetchAll(func(b workload.Body, body io.Reader) error {
		got, err := readChunks(body, func() {})
		if wrong := cmp.Or(same(got.outcome, "complete"), spellsLast(b.Text, got.content)); err == nil && wrong != nil {
			return fmt.Errorf("%w: %w", timing.ErrWrong, wrong)
		}
		return err
	})
	return err
}

// proxyPause is long enough that a proxy reads each event by itself, though it shares the
// machine with the provider and the clients.
const proxyPause = 2 * eventPause

func (s *proxySide) Work(time.Duration) (timing.Effort, error) {
	return s.fetchAll(func(_ workload.Body, body io.Reader) error {
		all, err := io.ReadAll(body)
		return cmp.Or(err, same(bytes.HasSuffix(all, []byte("data: [DONE]\n\n")), true))
	})
}

func (s *proxySide) fetchAll(read func(workload.Body, io.Reader) error) (effort timing.Effort, err error) {
	failures := make([]error, sockets)
	var readers sync.WaitGroup
	before, beforeErr := s.proxy.processorTime()
	for i := range sockets {
		index := i % len(s.bodies)
		effort.Units += len(s.bodies[index].EventEnds)
		readers.Go(func() {
			response, err := s.proxy.complete(context.Background(), index, s.schema)
			if err == nil {
				defer response.Body.Close()
				err = read(s.bodies[index], response.Body)
			}
			failures[i] = err
		})
	}
	readers.Wait()
	after, afterErr := s.proxy.processorTime()
	effort.Time = after - before
	return effort, cmp.Or(beforeErr, afterErr, cmp.Or(failures...))
}

// serveByQuery starts a provider on loopback. Each request has a number as its query, which a
// proxy passes on.
func serveByQuery(handle func(w http.ResponseWriter, r *http.Request, i int)) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if i, err := strconv.Atoi(r.URL.RawQuery); err == nil {
			handle(w, r, i)
		}
	}))
}

// chunks are what a client makes of a streamed reply.
type chunks struct{ content, outcome string }

// readChunks reads a streamed reply, and calls onContent after each piece of content.
func readChunks(body io.Reader, onContent func()) (got chunks, err error) {
	lines := bufio.NewScanner(body)
	for lines.Scan() {
		data, isEvent := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !isEvent || string(data) == "[DONE]" {
			continue
		}
		var chunk struct {
			Error   struct{ Code string }
			Choices []struct {
				Delta  struct{ Content string }
				Finish string `json:"finish_reason"`
			}
		}
		if err := json.Unmarshal(data, &chunk); err != nil {
			return got, err
		}
		got.outcome += chunk.Error.Code
		for _, choice := range chunk.Choices {
			if choice.Finish != "" {
				got.outcome += "complete"
			}
			if choice.Delta.Content != "" {
				got.content += choice.Delta.Content
				onContent()
			}
		}
	}
	return got, lines.Err()
}

// A server is a proxy in a process of its own.
type server struct {
	url     string
	client  *http.Client
	process *exec.Cmd
}

// startGateway builds the command and runs jsondrip serve.
func startGateway(upstream string, flags ...string) (*server, error) {
	var jsondrip command
	defer jsondrip.remove()
	if err := jsondrip.build(); err != nil {
		return nil, err
	}
	return startServer(jsondrip.path(), append([]string{"serve", "--listen", "127.0.0.1:0", "--upstream", upstream}, flags...)...)
}

func startReverseProxy(upstream string) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return startServer(self, "-proxy", upstream)
}

// startServer runs a program whose first line on standard error ends with its base URL.
func startServer(program string, args ...string) (*server, error) {
	s := &server{process: exec.Command(program, args...), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: sockets}}}
	notes, err := s.process.StderrPipe()
	if err := cmp.Or(err, s.process.Start()); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(notes).ReadString('\n') // Without a URL it is the error.
	_, address, found := strings.Cut(strings.TrimSuffix(line, "/v1\n"), "http://")
	if !found {
		return nil, errors.Join(fmt.Errorf("the proxy did not start: %s", line), s.stop())
	}
	s.url = "http://" + address
	return s, nil
}

func (s *server) stop() error {
	s.client.CloseIdleConnections()
	return errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
}

// complete asks for the provider's response with this number, streamed and under a schema.
func (s *server) complete(ctx context.Context, i int, schema string) (*http.Response, error) {
	body := `{"model":"fake","stream":true,"messages":[{"role":"user","content":"Write it."}],` +
		`"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":` + schema + `}}}`
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/v1/chat/completions?"+strconv.Itoa(i), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	return s.client.Do(request)
}

// processorTime returns what the process has used so far, in the kernel too. It needs Linux.
func (s *server) processorTime() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	// The two times are fields 14 and 15, in hundredths of a second. Field 2 is a name in brackets.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	user, userErr := strconv.Atoi(fields[14-3])
	kernel, kernelErr := strconv.Atoi(fields[15-3])
	return time.Duration(user+kernel) * time.Second / 100, cmp.Or(userErr, kernelErr)
}

// reverseProxy is the peer of the job "gateway". It runs until it is killed.
func reverseProxy(upstream string) error {
	target, parseErr := url.Parse(upstream)
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err := cmp.Or(parseErr, listenErr); err != nil {
		return err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: sockets}
	fmt.Fprintf(os.Stderr, "http://%s/v1\n", listener.Addr())
	return http.Serve(listener, proxy)
}
