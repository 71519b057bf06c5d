package backlog

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARoadmapsOverviewAndPlaceholdersAreNoWork(t *testing.T) {
	drawn, notes := work(t, "f.md", `# Roadmap
## Overview
- [ ] **Phase 1: Cart** - What people buy
- [ ] Phase 2: Payment
- [ ] Phase 9: Growth
## Phase 1: Cart
**Depends on**: Nothing (it is the first)
- [ ] Phase 1: Cart
## Phase 2: Payment
**Depends on**: Phase 1
- [ ] TBD (once the cart works)
- [ ] TBD prices need a currency
## Phase 3: Shipping
- [ ] Labels
## Labels
- [ ] Print them
`)
	require.Equal(t, `
Overview
  Phase 9: Growth
Phase 1: Cart
  Phase 1: Cart
Phase 2: Payment <Phase
  TBD (once the cart works) ?
  TBD prices need a currency
Phase 3: Shipping
  Labels
Labels
  Print them
`, drawn)
	require.Equal(t, "f.md: checkboxes that only repeat the heading of a section are left out (lines 3, 4)\n"+
		"f.md: phases do not wait for earlier ones unless a line such as `Depends on: Phase 1` says so (line 13)", notes)
}

func TestAnOrderOrADelayIsKeptHoweverItIsSpelled(t *testing.T) {
	drawn, _ := work(t, "f.md", "- [ ] Cart\n- [ ] Payment (depends\u00a0on\u00a0Cart)\n")
	require.Contains(t, drawn, " <Cart\n")
	drawn, _ = work(t, "f.jsonl", `{"id": "x-1", "title": "Later", "defer_until": "2099/01/01"}`)
	require.Equal(t, "\nLater ?\n", drawn)
}
