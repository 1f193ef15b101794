// Bench times jsondrip against its peers, and prints the results as Markdown.
// Run it in this directory; docs/performance.md describes the method.
//
//	go run .                    every job
//	go run . -check -seed 7     on other inputs, failing if a target is missed
//	go run . -job 3 -workload 'records-*'
//	go run . -job 3 -workload call -cpuprofile cpu.prof
//	go run . -survey            every interface, on every shape of text
//	go run . -load              thousands of streams at once
//	go run . -chart ../docs/images/growth.svg
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
)

type config struct {
	seed              uint64
	job, workload     string
	plan              timing.Plan
	check, ours       bool
	survey, load      bool
	provide           bool
	proxy             string
	cpuProfile, chart string
}

func main() {
	var c config
	flag.Uint64Var(&c.seed, "seed", 1, "generate the inputs from this seed")
	flag.StringVar(&c.job, "job", "*", "run only the jobs that match these `patterns`, such as 4,4a")
	flag.StringVar(&c.workload, "workload", "*", "run only the workloads that match these `patterns`")
	flag.IntVar(&c.plan.Rounds, "rounds", 5, "take the median of this many rounds")
	flag.DurationVar(&c.plan.Share, "share", 15*time.Millisecond, "the least time that each side has in a round")
	flag.BoolVar(&c.check, "check", false, "fail if a target is missed or a peer cannot run")
	flag.BoolVar(&c.ours, "ours", false, "time only our side")
	flag.BoolVar(&c.survey, "survey", false, "rank every interface by its cost over the bare lexer; -job names interfaces")
	flag.BoolVar(&c.load, "load", false, "run 10,000 streams at once, and 2,000 each through relay on loopback, a hub and the gateway")
	flag.BoolVar(&c.provide, "provide", false, "be the provider of job 4s, which that job starts by itself")
	flag.StringVar(&c.proxy, "proxy", "", "be the peer of job gateway in front of this `URL`; that job starts it by itself")
	flag.StringVar(&c.chart, "chart", "", "draw time per token against document size in this SVG `file`")
	flag.StringVar(&c.cpuProfile, "cpuprofile", "", "profile our side of one row for two seconds, into this `file`")
	flag.Parse()
	if flag.NArg() > 0 || c.plan.Rounds < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := c.run(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (c config) run(out io.Writer) error {
	all := newInputs(c.seed).jobs()
	switch {
	case c.provide:
		return provide(out, newInputs(c.seed).labs)
	case c.proxy != "":
		return reverseProxy(c.proxy)
	case c.load:
		return errors.Join(load(out, c.seed, 10_000, 2_000), gatewayLoad(out, newActors(c.seed, 2_000)))
	case c.chart != "":
		return chart(c.chart, c.seed, c.plan)
	case c.survey:
		var jsondrip command
		defer jsondrip.remove()
		all = surveyTrials(c.seed, &jsondrip)
	}
	if _, err := workload.FindReal(); err != nil && !c.survey {
		return err
	}
	list, err := c.choose(all)
	switch {
	case err != nil:
		return err
	case c.cpuProfile != "":
		return profile(out, list, c.cpuProfile)
	case c.survey:
		return survey(out, c.plan, list)
	}
	return c.compare(out, list)
}

func (in inputs) jobs() []trial {
	return slices.Concat(in.tokenTrials(), in.treeTrials(), in.structTrials(), in.wireTrials(), in.callTrials(), recordedTrials(),
		in.aiSDKTrials(), in.relayTrials(), in.socketTrials(), in.gatewayTrials(),
		in.decodeTrials(), in.repairTrials(), in.schemaTrials(), in.textCallTrials(), in.memoryTrials())
}

// choose returns the trials that the flags ask for.
func (c config) choose(all []trial) ([]trial, error) {
	var chosen []trial
	for _, t := range all {
		job, jobErr := matchesAny(c.job, t.job)
		workload, workloadErr := matchesAny(c.workload, t.workload)
		if err := errors.Join(jobErr, workloadErr); err != nil {
			return nil, err
		}
		if job && workload {
			chosen = append(chosen, t)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no row has job %q and workload %q", c.job, c.workload)
	}
	return chosen, nil
}

// matchesAny reports whether a name matches one of some patterns, which commas part.
func matchesAny(patterns, name string) (bool, error) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		if matched, err := path.Match(pattern, name); matched || err != nil {
			return matched, err
		}
	}
	return false, nil
}

// compare prints the table of results. A wrong output of ours is always an error.
func (c config) compare(out io.Writer, list []trial) error {
	results := newTable(out, column{"Job", -6}, column{"Workload", -34}, column{"Peer", -18}, column{"Peer's time", 14},
		column{"Our time", 14}, column{"Ratio", 15}, column{"Target", -15}, column{"Result", -6})
	var failures []error
	var printed []row
	for _, t := range list {
		for _, r := range c.rows(t) {
			results.print(r.job, r.workload, r.peer, r.theirs, r.ours, r.ratio, r.target, string(r.status))
			printed = append(printed, r)
			if r.status == missed {
				r.err = fmt.Errorf("%s missed its target of %s", cmp.Or(r.ratio, r.ours), r.target)
			}
			if r.err == nil {
				continue
			}
			err := fmt.Errorf("job %s, %s, %s: %w", r.job, r.workload, cmp.Or(r.peer, us), r.err)
			if c.check || r.status == broken {
				failures = append(failures, err)
			} else if r.status == peerFailed {
				fmt.Fprintln(os.Stderr, err)
			}
		}
	}
	if c.job == "*" && !c.ours {
		summarize(out, printed)
	}
	return errors.Join(failures...)
}

func (c config) rows(t trial) []row {
	if !c.ours || t.match == nil {
		return t.run(c.plan)
	}
	m := t.match()
	result := c.plan.Race(m.ours)[0]
	if result.Err != nil {
		return []row{{job: t.job, workload: t.workload, status: broken, err: result.Err}}
	}
	return []row{{job: t.job, workload: t.workload, ours: m.unit(result.Nanos())}}
}

// profile records our side of one trial, without the making and checking of inputs.
func profile(out io.Writer, list []trial, name string) error {
	if len(list) != 1 || list[0].match == nil {
		return errors.New("-cpuprofile needs -job and -workload to choose one timed row")
	}
	m := list[0].match()
	defer m.ours.Close()
	if err := m.ours.Verify(); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return errors.Join(err, file.Close())
	}
	effort, err := m.ours.Work(2 * time.Second)
	pprof.StopCPUProfile()
	if err == nil {
		fmt.Fprintln(out, m.unit(effort.Nanos()))
	}
	return errors.Join(err, file.Close())
}
