package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const oneTrack = "owner: alice\nrepo: .\ntracks: [{name: app, language: go}]\n"

func TestFaultsAboutSecretsTargetsAndPathsRepeatNoSecret(t *testing.T) {
	for text, fault := range map[string]string{
		"agent: {secrets: {KEY: hunter2/+=}}":                  "a secret's name is",
		"agent: {secrets: {KEY=hunter2: x}}":                   "pairs a variable",
		"dolt: {password_secret: hunter2!}":                    "a secret's name is",
		`notify: [{webhook_secret: "https://h.test/hunter2"}]`: "a secret's name is",
		"notify: [{webhook: hunter2}]":                         "webhook_secret",
		"notify: [{webhook_secret: a, command: b}]":            "exactly one",
		"notify: [{command: a}, {command: a}]":                 "repeats",
		"notify: [{command: a, events: [aprroval]}]":           "approval",
		"sandbox_paths: {write: [$HOME/go]}":                   "without variables",
	} {
		_, err := Parse("railyard.yaml", []byte(oneTrack+text))
		require.ErrorContains(t, err, fault, text)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnotherRuntimeInheritsNoSecret(t *testing.T) {
	c, err := Parse("railyard.yaml", []byte(oneTrack+`agent: {secrets: {ANTHROPIC_API_KEY: anthropic}}
roles: {reviewer: {runtime: command, command: review}, planner: {secrets: {OTHER: other}}}
dolt: {password_secret: database}`))
	require.NoError(t, err)
	require.Equal(t, map[string]string{"ANTHROPIC_API_KEY": "anthropic"}, c.AgentFor(RoleDeveloper, "app").Secrets)
	require.Equal(t, map[string]string{"OTHER": "other"}, c.AgentFor(RolePlanner, "app").Secrets)
	require.Empty(t, c.AgentFor(RoleReviewer, "app").Secrets)
	require.Equal(t, []string{"anthropic", "database", "other"}, c.SecretNames())
}
