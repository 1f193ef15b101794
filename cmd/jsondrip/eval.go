package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/internal/eval"
)

// evaluate runs eval. A file that cannot be read is reported, and the others
// still count.
func evaluate(ctx context.Context, c *config, stdin io.Reader, con *console) (int, error) {
	opts, err := streamOptions(ctx, c, stdin)
	if err != nil {
		return 0, err
	}
	progress := newProgress(con)
	evaluator := eval.Evaluator{Stream: opts, Wire: wireOptions(c), Progress: progress.update}
	unread := 0
	skip := func(err error) {
		if err != nil && ctx.Err() == nil {
			unread++
			con.note("%v", err)
		}
	}
	for _, name := range expand(c.files, skip) {
		if ctx.Err() == nil {
			skip(withText(ctx, name, stdin, func(text io.Reader) error {
				return evaluator.Read(name, text, eval.Kind(c.input), skip)
			}))
		}
	}
	progress.erase()

	report := evaluator.Report()
	if report.Outputs == 0 {
		return 0, errors.New("there are no outputs to evaluate")
	}
	if !c.json {
		printReport(con, report)
	} else if err := json.NewEncoder(con.out).Encode(report); err != nil {
		return 0, err
	}
	switch {
	case ctx.Err() != nil:
		con.note("%v: the report has only the first %s", context.Cause(ctx), count(report.Outputs, "output"))
		return exitBad, nil
	case unread > 0:
		return 0, fmt.Errorf("the report leaves out %s that could not be read", count(unread, "input"))
	case report.Success < c.minSuccess:
		con.note("%d of %s complete, which is below --min-success %v", report.Complete, count(report.Outputs, "output"), c.minSuccess)
		return exitBad, nil
	}
	return exitComplete, nil
}

// expand replaces each folder with the files under it, hidden ones aside.
func expand(names []string, skip func(error)) []string {
	var files []string
	for _, name := range names {
		if info, err := os.Stat(name); name == stdinName || err != nil || !info.IsDir() {
			files = append(files, name)
			continue
		}
		skip(fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := path != "." && strings.HasPrefix(entry.Name(), "."); {
			case err != nil:
				skip(fmt.Errorf("%s: %w", name, err))
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir():
				files = append(files, filepath.Join(name, path))
			}
			return nil
		}))
	}
	return files
}

// progressInterval is how often a long run tells of its progress.
const progressInterval = time.Second

// A progress counts outputs on standard error: in place on a terminal, and
// elsewhere in lines that come less and less often.
type progress struct {
	con      *console
	interval time.Duration
	due      time.Time
	inPlace  bool
	drawn    bool
}

func newProgress(con *console) *progress {
	p := &progress{con: con, interval: progressInterval, due: time.Now().Add(progressInterval), inPlace: terminalOf(con.stderr) != nil}
	con.overlay = p
	return p
}

func (p *progress) update(outputs int) {
	if time.Now().Before(p.due) {
		return
	}
	if text := count(outputs, "output") + " so far"; p.inPlace {
		p.drawn = true
		fmt.Fprint(p.con.stderr, eraseDown, text)
	} else {
		p.interval = min(2*p.interval, time.Minute)
		p.con.note("%s", text)
	}
	p.due = time.Now().Add(p.interval)
}

// draw does nothing, since the count is redrawn by the clock.
func (*progress) draw() {}

func (p *progress) erase() {
	if p.drawn {
		p.drawn = false
		fmt.Fprint(p.con.stderr, eraseDown)
	}
}
