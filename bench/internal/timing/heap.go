package timing

import (
	"runtime"
	"runtime/metrics"
)

// A heap is the state of the garbage collector at one moment.
type heap struct{ cycles, allocated, goal, live uint64 }

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"},
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/gc/heap/goal:bytes"},
		{Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples)
	return heap{samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64(), samples[3].Value.Uint64()}
}

// collectionDue reports whether no collection has ended since h was read, but one
// would if the time since then were stretched by a factor.
func (h heap) collectionDue(stretch float64) bool {
	now := readHeap()
	return now.cycles == h.cycles && stretch > 1 && float64(now.allocated-h.allocated)*stretch > float64(h.goal-h.live)
}

// LiveHeap returns the bytes of heap that are still reachable.
func LiveHeap() int {
	runtime.GC()
	runtime.GC() // What a sync.Pool holds survives one collection.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
