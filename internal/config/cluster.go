package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

// Cluster says where in Kubernetes a yard runs.
type Cluster struct {
	Namespace string `json:"namespace,omitzero"` // see [Config.Namespace]
	Context   string `json:"context,omitzero"`   // "" for kubectl's current one
}

// maxLabel leaves room in Kubernetes' 63 characters for what it appends to a name.
const maxLabel = 52

// Namespace is the Kubernetes namespace that holds the yard.
func (c *Config) Namespace() string { return cmp.Or(c.Cluster.Namespace, label("railyard-"+c.Owner)) }

// Deployment names the Kubernetes Deployment, and the Compose service, of a track's engines.
func (t Track) Deployment() string { return label("engine-" + t.Name) }

// label makes a name fit for DNS. If that changes more than its letter case, a hash is added, so that no two names get
// the same label.
func label(name string) string {
	name = strings.ToLower(name)
	fit := strings.Trim(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, name), "-")
	if fit == name && len(fit) <= maxLabel {
		return fit
	}
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s-%x", maxLabel-7, fit, hash[:3])
}

func (k *checker) cluster() {
	if name := k.Cluster.Namespace; name != "" && label(name) != name {
		k.fail(k.root.Key("kubernetes").Key("namespace"), "namespace %.100q is not a legal name; use up to %d lower-case letters, digits and -", name, maxLabel)
	}
}
