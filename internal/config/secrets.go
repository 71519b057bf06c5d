package config

import (
	"maps"
	"slices"

	"railyard/internal/config/vault"
	"railyard/internal/config/yamlfile"
)

// SecretNames lists the secrets that the config refers to.
func (c *Config) SecretNames() []string {
	var names []string
	for _, a := range c.writtenAgents() {
		names = slices.AppendSeq(names, maps.Values(a.Secrets))
	}
	for _, t := range c.Notify {
		names = append(names, t.WebhookSecret)
	}
	if c.Dolt != nil {
		names = append(names, c.Dolt.PasswordSecret)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// secretName checks the name of a secret. An empty name is accepted.
func (k *checker) secretName(at yamlfile.Value, name string) {
	if err := vault.CheckName(name); err != nil && name != "" {
		k.fail(at, "%v", err)
	}
}

func (k *checker) agentSecrets(at yamlfile.Value, secrets map[string]string) {
	for _, variable := range slices.Sorted(maps.Keys(secrets)) {
		if !isName(variable, "_") || secrets[variable] == "" {
			k.fail(at, "an entry of secrets pairs a variable with a secret's name, as in `ANTHROPIC_API_KEY: anthropic-key`")
		}
		k.secretName(at.Key(variable), secrets[variable])
	}
}
