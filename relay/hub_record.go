package relay

// The entries that a recorder leaves in the log always begin with a snapshot, and end with a
// snapshot and the verdict. Their format is stored, so it may only be added to.

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

// resumable is how many bytes of the newest entries are always kept. A subscriber
// that has missed more may get a snapshot in their place.
const resumable = 256 << 10

// A recorder writes one generation to a log. It adds a snapshot whenever the
// updates since the last outweigh it, which keeps the total written linear and
// lets old entries go.
type recorder struct {
	writer    writer
	ctx       context.Context
	log       Log
	id        string
	heartbeat time.Duration
	retention time.Duration
	maxBytes  int
	err       error // the first error of the log

	view  *feed.View // what the entries so far add up to
	batch Batch      // the entries that have yet to be written
	seq   int64      // of the newest entry

	untilSnapshot int   // how many more bytes of entries make the next snapshot due
	keptFrom      int64 // the snapshot before which entries are dropped next
	sinceKept     int   // how many bytes of entries follow that snapshot
}

func newRecorder(ctx context.Context, h *Hub, id string) *recorder {
	return &recorder{
		log: h.log(), id: id, heartbeat: h.heartbeat(), view: &feed.View{},
		ctx:       context.WithoutCancel(ctx), // A cancelled generation still records its verdict.
		retention: positiveOr(h.Retention, 5*time.Minute),
		maxBytes:  positiveOr(h.MaxBytes, 16<<20),
	}
}

func (r *recorder) start() error {
	r.addSnapshot()
	return r.write()
}

func (r *recorder) update(u *feed.Update) (bool, error) {
	r.writer.tell(u, func(event []byte) { r.add(UpdateEntry, event) })
	r.view = &u.View
	if len(r.batch.Entries) == 0 {
		return false, nil
	}
	var tooLarge error
	if r.untilSnapshot <= 0 && r.addSnapshot() > r.maxBytes {
		tooLarge = &partial.LimitError{Limit: LimitGenerationSize, Max: r.maxBytes}
	}
	return true, cmp.Or(r.write(), tooLarge)
}

func (r *recorder) beat() error {
	r.add(PulseEntry, nil)
	return r.write()
}

func (r *recorder) end(v feed.Verdict) error {
	r.addSnapshot()
	r.add(VerdictEntry, r.writer.verdict(v))
	r.batch.Retention = r.retention
	return r.write()
}

func (r *recorder) add(kind EntryKind, event []byte) {
	r.seq++
	e := Entry{Seq: r.seq, Kind: kind, Event: string(event)}
	r.batch.Entries = append(r.batch.Entries, e)
	r.untilSnapshot -= e.size()
	r.sinceKept += e.size()
}

func (r *recorder) addSnapshot() (size int) {
	snapshot := r.writer.snapshot(r.view)
	r.add(SnapshotEntry, snapshot)
	r.untilSnapshot = len(snapshot)
	if r.sinceKept >= resumable {
		r.batch.DropBefore, r.keptFrom, r.sinceKept = r.keptFrom, r.seq, 0
	}
	return len(snapshot)
}

func (r *recorder) write() error {
	ctx := r.ctx
	if _, inMemory := r.log.(*MemoryLog); !inMemory { // A MemoryLog never waits, so it needs no timer.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, writeBeats*r.heartbeat)
		defer cancel()
	}
	// Until its verdict, a generation must outlast the gap between two pulses.
	r.batch.Retention = cmp.Or(r.batch.Retention, max(r.retention, writeBeats*r.heartbeat))
	err := r.log.Append(ctx, r.id, r.batch)
	r.batch = Batch{}
	if err != nil {
		err = fmt.Errorf("writing to the log: %w", err)
		r.err = cmp.Or(r.err, err)
	}
	return err
}
