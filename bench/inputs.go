package main

import (
	"github.com/jsondrip/jsondrip/bench/internal/workload"
)

const (
	kb = 1000
	mb = 1000 * kb
)

// An input is a workload, with the Go type and the JSON Schema of its documents.
type input struct {
	workload.Workload
	goType
	schema string
}

// inputs are the workloads of the jobs. Each has enough distinct texts that the
// processor cannot learn its branches by heart.
type inputs struct {
	seed uint64

	call, records10K, records100K, records1M, source, chinese, many, sloppy input

	labs, tweets, files input // real documents
	wide10K, wide1M     input // for growth alone
}

func newInputs(seed uint64) inputs {
	records := typeOf[[]workload.Record]{}
	return inputs{
		seed: seed,

		call:        input{workload.New(seed, "call", workload.ToolCall, 200, 500), typeOf[workload.Call]{}, workload.CallSchema},
		records10K:  input{workload.New(seed, "records-10KB", workload.Records, 10*kb, 32), records, workload.RecordsSchema},
		records100K: input{workload.New(seed, "records-100KB", workload.Records, 100*kb, 4), records, workload.RecordsSchema},
		records1M:   input{workload.New(seed, "records-1MB", workload.Records, mb, 2), records, workload.RecordsSchema},
		source:      input{workload.New(seed, "string", workload.Source, 100*kb, 4), typeOf[workload.File]{}, workload.FileSchema},
		chinese:     input{workload.New(seed, "chinese", workload.Chinese, 10*kb, 32), records, workload.RecordsSchema},
		many:        input{workload.New(seed, "many", workload.Many, 1000, 4), typeOf[workload.Message]{}, workload.MessageSchema},
		sloppy:      input{workload.New(seed, "sloppy", workload.Sloppy, 10*kb, 32), records, workload.RecordsSchema},

		labs:   input{workload.New(seed, "labs-1KB", workload.Labs, kb, 200), typeOf[workload.Observation]{}, workload.LabsSchema},
		tweets: input{workload.New(seed, "tweets-15KB", workload.Tweets, 15*kb, 20), typeOf[workload.Timeline]{}, workload.TweetsSchema},
		files:  input{workload.New(seed, "files-80KB", workload.Files, 80*kb, 4), typeOf[workload.Folder]{}, workload.FilesSchema},

		wide10K: input{workload.New(seed, "wide-10KB", workload.Wide, 10*kb, 32), typeOf[map[string]string]{}, workload.WideSchema},
		wide1M:  input{workload.New(seed, "wide-1MB", workload.Wide, mb, 1), typeOf[map[string]string]{}, workload.WideSchema},
	}
}

// untyped returns the same workload, decoded into an any.
func (w input) untyped() input {
	w.goType = typeOf[any]{}
	return w
}

// answerSized lists the single documents of up to 100 KB.
func (in inputs) answerSized() []input {
	return []input{in.call, in.labs, in.records10K, in.chinese, in.tweets, in.files, in.records100K, in.source}
}

// single lists the workloads whose texts are one valid document.
func (in inputs) single() []input { return append(in.answerSized(), in.records1M) }

// valid lists the workloads that need no repair.
func (in inputs) valid() []input { return append(in.single(), in.many) }

func (in inputs) all() []input { return append(in.valid(), in.sloppy) }
