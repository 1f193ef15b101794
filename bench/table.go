package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// A row is one line of the results.
type row struct {
	job, workload, peer         string
	theirs, ours, ratio, target string
	status                      status
	err                         error
}

type status string

const (
	reported   status = "" // there is no target
	met        status = "met"
	missed     status = "MISSED"
	peerFailed status = "PEER FAILED"
	broken     status = "BROKEN" // our side failed, or gave a wrong output
)

func statusOf(ok bool) status {
	if ok {
		return met
	}
	return missed
}

// A table prints Markdown a line at a time, padded so that it also reads well in
// a terminal.
type table struct {
	out     io.Writer
	columns []column
}

type column struct {
	title string
	width int // as in fmt: negative aligns left
}

func newTable(out io.Writer, columns ...column) table {
	t := table{out, columns}
	var titles, rules []string
	for _, c := range columns {
		titles = append(titles, c.title)
		if c.width < 0 {
			rules = append(rules, strings.Repeat("-", -c.width))
		} else {
			rules = append(rules, strings.Repeat("-", c.width-1)+":")
		}
	}
	t.print(titles...)
	t.print(rules...)
	return t
}

func (t table) print(cells ...string) {
	for i, cell := range cells {
		fmt.Fprintf(t.out, "| %*s ", t.columns[i].width, cell)
	}
	fmt.Fprintln(t.out, "|")
}

// A unit writes a time given in nanoseconds.
type unit func(nanos float64) string

func perToken(nanos float64) string { return duration(nanos) + "/token" }

func perEvent(nanos float64) string { return duration(nanos) + "/event" }

func perByte(nanos float64) string { return figure(1000/nanos) + " MB/s" }

func duration(nanos float64) string {
	switch {
	case nanos >= 1e6:
		return figure(nanos/1e6) + " ms"
	case nanos >= 1e3:
		return figure(nanos/1e3) + " µs"
	}
	return figure(nanos) + " ns"
}

// figure writes a positive number with at least three digits, and no exponent.
func figure(x float64) string {
	return strconv.FormatFloat(x, 'f', min(max(2-int(math.Floor(math.Log10(x))), 0), 2), 64)
}
