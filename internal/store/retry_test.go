package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyEnginesInACrowdStepFarBack(t *testing.T) {
	var engine, person retries
	require.Less(t, engine.next(true, time.Millisecond), leastWindow)
	engine.next(true, 3*time.Second)
	require.Equal(t, 3*time.Second, engine.window)
	for range 100 {
		engine.next(true, time.Millisecond)
		person.next(false, 3*time.Second)
	}
	require.Equal(t, []time.Duration{crowdsWindow, usualWindow}, []time.Duration{engine.window, person.window})
}
