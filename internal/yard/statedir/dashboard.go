package statedir

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"railyard/internal/sys/atomicfile"
	"railyard/internal/sys/proc"
)

// Dashboard says how to reach a process that serves the yard's dashboard.
type Dashboard struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Link is the address that signs a browser in.
func (d Dashboard) Link() string { return d.URL + "/?token=" + d.Token }

// WebToken is the secret that every dashboard of this yard asks for. It is made on first use.
func (f *Folder) WebToken() (string, error) {
	path := f.Path("web.token")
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
func (f *Folder) Announce(url string) (withdraw func(), err error) {
	self := f.Self()
	record, err := json.Marshal(dashboardRecord{url, self.PID, self.PIDStart})
	if err != nil {
		return nil, err
	}
	path := f.dashboardFile(strconv.Itoa(self.PID))
	return func() { _ = os.Remove(path) }, atomicfile.Write(path, record, atomicfile.Options{})
}

func (f *Folder) dashboardFile(pid string) string { return f.Path("web-" + pid + ".json") }

// Dashboards lists this machine's live dashboards: their addresses by process.
func (f *Folder) Dashboards() map[proc.Identity]string {
	live := map[proc.Identity]string{}
	names, _ := fs.Glob(os.DirFS(f.Dir), filepath.Base(f.dashboardFile("*")))
	for _, name := range names {
		var record dashboardRecord
		content, _ := os.ReadFile(f.Path(name))
		_ = json.Unmarshal(content, &record)
		p := f.Self()
		p.PID, p.PIDStart = record.PID, record.Started
		if id, _ := f.Local(p); record.PID > 0 && id.Alive() {
			live[id] = record.URL
		} else {
			_ = os.Remove(f.Path(name))
		}
	}
	return live
}
