// Package servers starts real inference servers on loopback for tests.
//
// They serve a generated model with random weights. It knows nothing, but under a
// schema it writes valid JSON, over the server's real wire format. The install
// script beside this file fetches the servers and writes the model. Without them a
// test skips, or if CI is true, fails.
package servers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Model is the name under which both servers offer the model.
const Model = "tiny"

const startTimeout = 90 * time.Second

// A Server is a running inference server. It stops when its test ends.
type Server struct {
	URL string // such as http://127.0.0.1:40123

	// Stop kills the server at once, as a crash would, and waits until it is gone.
	Stop func()
}

// Llama starts llama.cpp's server, which answers /v1/chat/completions,
// /v1/completions, /v1/messages and /v1/responses.
func Llama(t testing.TB) *Server {
	t.Helper()
	port := freePort(t)
	cmd := exec.Command(installed(t, "llama/bin/llama-server"),
		"--model", installed(t, "tiny.gguf"), "--alias", Model, "--host", "127.0.0.1", "--port", port,
		"--offline", "--no-ui", "--threads", "1", "--threads-http", "2", "--poll", "0",
		"--parallel", "1", "--ctx-size", "4096", "--cache-ram", "0", "--seed", "1")
	return start(t, cmd, port, "/health")
}

// Ollama starts Ollama, which answers /api/chat, /api/generate and the /v1 paths.
func Ollama(t testing.TB) *Server {
	t.Helper()
	program, modelfile, port := installed(t, "ollama/bin/ollama"), installed(t, "Modelfile"), freePort(t)
	home := t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "OLLAMA_HOST=127.0.0.1:" + port, "OLLAMA_NO_CLOUD=1"}

	serve := exec.Command(program, "serve")
	serve.Env = env
	server := start(t, serve, port, "/api/version")

	create := exec.CommandContext(t.Context(), program, "create", Model, "--file", modelfile)
	create.Env = env
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, output)
	}
	return server
}

// Post sends body as JSON. The response's body is closed when the test ends, if
// not before.
func (s *Server) Post(t testing.TB, path string, body any) *http.Response {
	t.Helper()
	data, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+path, bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Close = true // llama.cpp gives each open connection one of its few threads.
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	return resp
}

// installed returns the path of a file that the install script makes.
func installed(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("JSONDRIP_SERVERS")
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			t.Fatal(err)
		}
		dir = filepath.Join(cache, "jsondrip", "servers")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		why := fmt.Sprintf("the real servers are not installed; run e2e/servers/install (%v)", err)
		if ci, _ := strconv.ParseBool(os.Getenv("CI")); ci {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	return path
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// start runs a server and waits until its health path answers.
func start(t testing.TB, cmd *exec.Cmd, port, health string) *Server {
	t.Helper()
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ollama runs the model in a child.
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // It is killed, or else the log says why it ended.
		close(exited)
	}()
	s := &Server{URL: "http://127.0.0.1:" + port, Stop: sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may be gone already.
		<-exited
	})}
	t.Cleanup(s.Stop)

	for deadline := time.After(startTimeout); !answers(s.URL + health); {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		s.Stop()
		t.Fatalf("%s did not start:\n%s", cmd.Path, &log)
	}
	return s
}

func answers(url string) bool {
	client := http.Client{Timeout: time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Get(url)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}
