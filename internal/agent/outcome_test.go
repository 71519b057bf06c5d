package agent

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAbsurdUsageStaysANumber(t *testing.T) {
	var u Usage
	u.add(Usage{Input: -1, CostUSD: new(-5.0)})
	require.Zero(t, u)
	for range 2 {
		u.add(Usage{Input: math.MaxInt64, Output: 1, CostUSD: new(math.MaxFloat64)})
	}
	require.Equal(t, Usage{Input: 1e12, Output: 2, CostUSD: new(1e9)}, u)
}
