package fleet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnObservationStartsOverAfterAGapOrAClockThatIsSetBack(t *testing.T) {
	var v Observation
	start := time.Now()
	for _, look := range []struct{ at, stretch time.Duration }{{0, 0}, {2, 2}, {4, 4}, {60, 0}, {61, 1}, {5, 0}} {
		require.Equal(t, look.stretch*time.Second, v.ObservedFor(start.Add(look.at*time.Second), 3*time.Second))
	}
}
