package notify

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

func TestWhatNeedsNobodyIsNotTold(t *testing.T) {
	landed := &bead.Bead{ID: "be-1", Status: bead.Done}
	for name, m := range map[string]store.Message{
		"an approval that was given": {From: store.Yardmaster, Subject: "review: be-1"},
		"an agent's remark":          {From: "be-1", Subject: store.Remark},
		"a note to oneself":          {From: store.Human, Subject: "later"},
	} {
		occasion, _ := describe(store.NewsItem{Message: &m, Bead: landed})
		require.Empty(t, occasion, name)
	}
}

func TestAnAgentCannotPassItsMessageOffAsAnAlert(t *testing.T) {
	occasion, text := describe(store.NewsItem{Message: &store.Message{From: "be-1", Subject: "alert: budget"}})
	require.EqualValues(t, "message", occasion)
	require.True(t, strings.HasPrefix(text, "From be-1"))
}

func TestLongTextIsCutBetweenLetters(t *testing.T) {
	text := inert("\x1b[2J\x00" + strings.Repeat("語", 5000))
	require.Equal(t, strings.Repeat("語", maxText)+"…", text)
	require.True(t, utf8.ValidString(text))
}

func TestAWebhooksErrorsKeepItsAddressSecret(t *testing.T) {
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	for _, address := range []string{hangsUp.URL + "/hush", "hush", "http://\x00/hush"} {
		err := post(context.Background(), address, Notice{})
		require.Error(t, err)
		require.NotContains(t, err.Error(), "hush")
	}
}
