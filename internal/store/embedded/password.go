package embedded

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
)

// StoredPassword is the server's password, or "" before its first start.
func (s Server) StoredPassword() string {
	content, _ := os.ReadFile(s.passwordFile())
	return strings.TrimSuffix(string(content), "\n")
}

// Password returns the stored password. If there is none, it first stores the
// Server's, or a random one. The file is the only record, so removing it resets
// the password at the next start.
func (h *Hold) Password() (string, error) {
	if stored := h.server.StoredPassword(); stored != "" {
		return stored, nil
	}
	password := cmp.Or(h.server.Password, rand.Text())
	file, err := publish(h.server.passwordFile(), []byte(password+"\n"))
	if err != nil {
		return "", fmt.Errorf("store the database password: %w", err)
	}
	return password, file.Close()
}

// ForgetPassword has the next call of Password store a new one.
func (h *Hold) ForgetPassword() error { return os.RemoveAll(h.server.passwordFile()) }
