package partial_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
)

// The race detector checks that the index of a wide object can be read while it grows.
func TestAWideSnapshotIsReadWhileParsingGoesOn(t *testing.T) {
	p := partial.NewParser()
	write(t, p, "{")
	var readers sync.WaitGroup
	for i := range 500 {
		write(t, p, fmt.Sprintf(`"k%d":true,`, i))
		snapshot := p.Snapshot()
		readers.Go(func() {
			earlier, later := snapshot.State(fmt.Sprint("/k", i/2)), snapshot.State(fmt.Sprint("/k", i+1))
			if earlier != partial.Closed || later != partial.Absent {
				t.Errorf("after k%d, an earlier key is %v and the next is %v", i, earlier, later)
			}
		})
	}
	readers.Wait()
}
