package agent

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"
)

// codexRenewsAhead is how long before its access token expires Codex renews it.
const codexRenewsAhead = 5 * time.Minute

// codexLoginDue reads the expiry from the access token, which is a JSON Web Token.
func codexLoginDue(login []byte) bool {
	var stored struct {
		Tokens struct {
			Access string `json:"access_token"`
		} `json:"tokens"`
	}
	var claims struct {
		Expires int64 `json:"exp"`
	}
	// A login that cannot be read has no expiry, and is left to Codex.
	_ = json.Unmarshal(login, &stored)
	_, signed, _ := strings.Cut(stored.Tokens.Access, ".")
	encoded, _, _ := strings.Cut(signed, ".")
	payload, _ := base64.RawURLEncoding.DecodeString(encoded)
	_ = json.Unmarshal(payload, &claims)
	return claims.Expires > 0 && time.Until(time.Unix(claims.Expires, 0)) < codexRenewsAhead
}
