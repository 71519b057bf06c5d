package yard

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"railyard/internal/proc"
)

// Dashboard says how to reach a process that serves the yard's dashboard.
type Dashboard struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Link is the address that signs a browser in.
func (d Dashboard) Link() string { return d.URL + "/?token=" + d.Token }

// WebToken is the secret that every dashboard of this yard asks for. It is made on first use.
func (y *Yard) WebToken() (string, error) {
	path := y.Path("web.token")
	token, err := readOrCreate(path, rand.Text())
	if err == nil && token == "" {
		return "", fmt.Errorf("%s is empty; remove it to get a new token", path)
	}
	return token, err
}

type dashboardRecord struct {
	URL     string
	PID     int
	Started int64
}

// Announce records that this process serves a dashboard, so that a start can print it and a stop can end it.
func (y *Yard) Announce(url string) (withdraw func(), err error) {
	self := y.Self()
	record, err := json.Marshal(dashboardRecord{url, self.PID, self.PIDStart})
	if err != nil {
		return nil, err
	}
	path := y.dashboardFile(strconv.Itoa(self.PID))
	return func() { _ = os.Remove(path) }, replaceFile(path, record)
}

func (y *Yard) dashboardFile(pid string) string { return y.Path("web-" + pid + ".json") }

// Dashboards lists this machine's live dashboards: their addresses by process.
func (y *Yard) Dashboards() map[proc.Identity]string {
	live := map[proc.Identity]string{}
	names, _ := fs.Glob(os.DirFS(y.Dir), filepath.Base(y.dashboardFile("*")))
	for _, name := range names {
		var record dashboardRecord
		content, _ := os.ReadFile(y.Path(name))
		_ = json.Unmarshal(content, &record)
		p := y.Self()
		p.PID, p.PIDStart = record.PID, record.Started
		if id, _ := y.Local(p); record.PID > 0 && id.Alive() {
			live[id] = record.URL
		} else {
			_ = os.Remove(y.Path(name))
		}
	}
	return live
}
