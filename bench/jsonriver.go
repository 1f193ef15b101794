package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
)

// jsonriver is the side that runs under Node. Node keeps the time, so talking to
// it is not counted.
type jsonriver struct {
	texts []*workload.Text

	node     *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	stderr   bytes.Buffer
}

func (*jsonriver) Name() string { return "jsonriver" }

func (j *jsonriver) Verify() error {
	if err := j.start(); err != nil {
		return err
	}
	type text struct {
		Pieces []string `json:"pieces"`
		Tokens int      `json:"tokens"`
	}
	var texts []text
	for _, t := range j.texts {
		texts = append(texts, text{slices.Collect(t.Pieces(1)), t.TokenCount()})
	}
	_, err := j.ask(texts)
	return err
}

func (j *jsonriver) start() (err error) {
	if _, err := os.Stat("jsonriver/node_modules"); err != nil {
		if out, err := exec.Command("npm", "ci", "--prefix", "jsonriver", "--ignore-scripts").CombinedOutput(); err != nil {
			return fmt.Errorf("npm ci: %w: %s", err, out)
		}
	}
	j.node = exec.Command("node", "jsonriver/peer.js")
	j.node.Stderr = &j.stderr
	if j.requests, err = j.node.StdinPipe(); err != nil {
		return err
	}
	replies, err := j.node.StdoutPipe()
	if err != nil {
		return err
	}
	j.replies = json.NewDecoder(replies)
	return j.node.Start()
}

func (j *jsonriver) Work(least time.Duration) (timing.Effort, error) {
	// Node starts each turn cold, which would cost it a fifth of its speed in short ones.
	return j.ask(max(least, 15*time.Millisecond).Milliseconds())
}

func (j *jsonriver) ask(request any) (effort timing.Effort, err error) {
	if err = json.NewEncoder(j.requests).Encode(request); err == nil {
		err = j.replies.Decode(&effort)
	}
	if err != nil {
		j.Close()
		return effort, fmt.Errorf("node: %w: %s", err, &j.stderr)
	}
	return effort, nil
}

func (j *jsonriver) Close() {
	if j.requests != nil {
		j.requests.Close()
		_ = j.node.Wait() // A failure has shown itself as a missing reply.
	}
}
