package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/yard/notify"
	"railyard/test/rig"
)

// chat stands in for Slack's incoming webhooks.
type chat struct {
	*httptest.Server
	mu      sync.Mutex
	refuse  []int // the statuses of the next requests; the last repeats, and 0 accepts
	refused int
	texts   []string
}

func newChat(t *testing.T, refuse ...int) *chat {
	c := &chat{refuse: refuse}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if status := c.refuse[min(c.refused, len(c.refuse)-1)]; status != 0 {
			c.refused++
			w.Header().Set("Retry-After", "1")
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, "not_now", status)
			return
		}
		var payload struct{ Text string }
		assert.Equal(t, "POST application/json", r.Method+" "+r.Header.Get("Content-Type"))
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&payload))
		c.texts = append(c.texts, payload.Text)
	}))
	t.Cleanup(c.Close)
	return c
}

func (c *chat) heard() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.texts)
}

func (c *chat) recover() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refuse = []int{0}
}

func noticesIn(y *rig.Yard, name string) (notices []notify.Notice) {
	for line := range strings.Lines(y.Read(filepath.Join(y.Shared, name))) {
		var n notify.Notice
		if json.Unmarshal([]byte(line), &n) == nil {
			notices = append(notices, n)
		}
	}
	return notices
}

func TestAPersonHearsOfApprovalsQuestionsAlertsAndEpicsOnce(t *testing.T) {
	t.Parallel()
	slack := newChat(t, http.StatusTooManyRequests, http.StatusFound, 0)
	options := rig.Options{
		Agent: `[ -e "$SHARED/answered" ] || { ry say "$RY_BEAD" 'Which <@U1> & why? $(touch "$SHARED/ran")' --ask; exit; }` + "\n" + rig.Finish,
		Config: `merge: {mode: manual}
notify:
  - webhook_secret: slack
  - command: cat >> "$SHARED/all"
  - {command: 'echo "$RY_EVENT $RY_BEAD $RY_TEXT" >> "$SHARED/epics"', events: [epic]}`,
	}
	y := rig.New(t, options)
	setSecret(y, "slack", slack.URL+"/services/T0/B0/hook")
	epic := y.Create("Ship it <!channel>", "--type", "epic")
	id := y.Create("Ask @here", "--parent", epic)
	y.Spawn("yardmaster")
	y.Spawn("engine", "start", "--track", "main")
	heard := func(n int) {
		y.Until(fmt.Sprint(n, " notices arrive"), func() bool { return len(slack.heard()) >= n && len(noticesIn(y, "all")) >= n })
	}

	heard(1)
	y.Signal("answered")
	y.Ry("say", id, "That one")
	heard(2)
	y.Ry("approve", id)
	heard(3)
	y.Write("railyard.yaml", "owner: [")
	heard(4)
	y.Configure(options)
	y.Ry("stop")
	y.Ry("work")

	var occasions []config.Occasion
	for _, n := range noticesIn(y, "all") {
		occasions = append(occasions, n.Event)
	}
	require.Equal(t, []config.Occasion{config.OnQuestion, config.OnApproval, config.OnEpic, config.OnAlert}, occasions)
	require.Equal(t, fmt.Sprintf("epic %s [checkout] The epic %[1]s (Ship it <\u200b!channel>) is done.\n", epic), y.Read(filepath.Join(y.Shared, "epics")))
	require.NoFileExists(t, filepath.Join(y.Shared, "ran"))
	texts := slack.heard()
	require.Len(t, texts, 4)
	require.Contains(t, texts[0], "Which &lt;@\u200bU1&gt; &amp; why?")
	require.Contains(t, texts[1], "ry approve "+id)
	require.NotRegexp(t, `[<>]|@\w`, strings.Join(texts, ""))
}

func TestAFailingTargetHoldsNothingUpAndGetsItsNoticesLater(t *testing.T) {
	t.Parallel()
	slack := newChat(t, http.StatusInternalServerError)
	webhook := fmt.Sprintf("notify:\n  - webhook: %s/services/hush\n", slack.URL)
	y := rig.New(t, rig.Options{
		Agent:  `ry message send --to human --subject "A word" --body "Look at this"; ` + rig.Finish,
		Config: webhook + "  - command: echo no display >&2; exit 7",
	})
	epic := y.Create("Everything", "--type", "epic")
	y.Create("The one thing", "--parent", epic)
	out := y.Ry("work")
	require.Equal(t, bead.Done, y.Bead(epic).Status)
	require.Contains(t, out, "it answered 500 Internal Server Error not_now")
	require.Contains(t, out, "the command echo: it exited with status 7: no display")
	require.NotContains(t, out, "hush")
	require.Empty(t, y.Status().Alerts)

	y.SQL("UPDATE messages SET created_at = created_at - INTERVAL 5 MINUTE")
	y.Ry("work")
	require.Len(t, y.Status().Alerts, 2)

	slack.recover()
	y.Configure(rig.Options{Config: webhook})
	y.Ry("work")
	texts := slack.heard()
	require.Len(t, texts, 2)
	require.Contains(t, texts[0], "A word\nLook at this")
	require.Contains(t, texts[1], "(Everything) is done")
	require.Empty(t, y.Status().Alerts)
}
