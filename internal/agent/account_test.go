package agent

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/test/modelserver"
)

// subscribed sets a CLI before a scripted model, with a made-up login that is good for a day.
func (c cli) subscribed(t *testing.T, server *modelserver.Server) (spec Spec, home string) {
	spec, home = c.scripted(t, server)
	spec.Env = append(spec.environment(AllKeyVariables()...), server.Subscribe(t, home, time.Now().Add(24*time.Hour)).Env...)
	return spec, home
}

func TestASubscriptionsLimits(t *testing.T) {
	reset := time.Now().Add(4 * 24 * time.Hour).Truncate(time.Hour)
	extra := step{Shell: "true"}.OnExtraUsage(reset)
	for name, c := range map[string]struct {
		steps           []step
		want            Ending
		reset           time.Time
		oneModel, extra bool
	}{
		"a 429 on extra usage": {[]step{extra, modelserver.RetryAfter(30)}, RateLimited, time.Now().Add(time.Minute), false, true},
		"a limit for Opus":     {[]step{modelserver.Limit("seven_day_opus", reset)}, RateLimited, reset, true, false},
		"a limit for all":      {[]step{modelserver.Limit("seven_day", reset)}, RateLimited, reset, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			spec, _ := clis[0].subscribed(t, modelserver.Start(t, c.steps...))
			spec.Model = "opus"
			o := watch(t, spec).ends(t, c.want)
			require.WithinDuration(t, c.reset, o.ResetAt, 5*time.Minute)
			require.Equal(t, []bool{c.oneModel, c.extra, c.extra}, []bool{o.OneModel, o.ExtraUsage, o.Metered})
		})
	}
}

func TestTheWordsOfALimitSayWhetherItIsForOneModel(t *testing.T) {
	codex := func(text string) string { return `{"type":"turn.failed","error":{"message":` + quoted(text) + "}}" }
	gemini := func(text string) string {
		return `{"type":"result","status":"error","error":{"type":"TerminalQuotaError","message":` + quoted(text) + "}}"
	}
	for _, c := range []struct {
		runtime  Runtime
		output   string
		oneModel bool
	}{
		{Claude, "Opus weekly limit reached ∙ resets 5pm", true},
		{Claude, "Weekly limit reached ∙ resets 5pm", false},
		{Codex, codex("You’ve hit your usage limit for spark. Switch to another model now, or try again at 3:05 PM."), true},
		{Codex, codex("You’ve hit your usage limit. Try again at 3:05 PM."), false},
		{Gemini, gemini("You have exhausted your daily quota on this model."), true},
		{Gemini, gemini("Quota exceeded for the project."), false},
	} {
		o := replay(Spec{Runtime: c.runtime}, c.output).exit(1)
		require.Equal(t, RateLimited, o.Ending, c.output)
		require.Equal(t, c.oneModel, o.OneModel, c.output)
	}
}

func TestARunThatIsLeftWithAnOldLoginIsNotLoggedOut(t *testing.T) {
	const (
		answer  = `{"type":"item.completed","item":{"type":"agent_message","text":"Hello"}}`
		refusal = `{"type":"turn.failed","error":{"message":"Your refresh token was already used. Please log out and sign in again."}}`
	)
	for _, c := range []struct {
		output, login string
		want          Ending
	}{
		{answer + "\n" + refusal, "new", LoginRenewed},
		{answer + "\n" + refusal, "old", LoggedOut},
		{refusal, "new", LoggedOut},
	} {
		home := t.TempDir()
		write(t, home, ".codex/auth.json", "old")
		spec := Spec{Runtime: Codex, Env: []string{"HOME=" + home}}
		run := replay(spec, c.output)
		run.login = awaitLogin(t.Context(), spec, codexProfile)
		write(t, home, ".codex/auth.json", c.login)
		require.Equal(t, c.want, run.exit(1).Ending, c)
	}
}

func TestAKeyInAProgramsOwnSettingsIsFound(t *testing.T) {
	for _, c := range []struct {
		runtime          Runtime
		file, text, want string
	}{
		{Claude, ".claude/settings.json", `{"apiKeyHelper": "~/key.sh"}`, "apiKeyHelper"},
		{Claude, ".claude/settings.json", `{"env": {"CLAUDE_CODE_USE_FOUNDRY": "1"}}`, "CLAUDE_CODE_USE_FOUNDRY"},
		{Claude, ".claude/settings.json", `{"env": {"CLAUDE_CODE_USE_BEDROCK": "0", "ANTHROPIC_API_KEY": ""}}`, ""},
		{Claude, ".claude.json", `{"primaryApiKey":"made-up"}`, "primaryApiKey"},
		{Codex, ".codex/auth.json", `{"auth_mode": "apikey", "OPENAI_API_KEY": "made-up"}`, "apikey"},
		{Codex, ".codex/auth.json", `{"auth_mode": "chatgpt", "OPENAI_API_KEY": null}`, ""},
		{Gemini, ".gemini/settings.json", "// mine\r\n" + `{"security": {"auth": {"selectedType": "vertex-ai"}}}`, "vertex-ai"},
		{Gemini, ".gemini/settings.json", `{"security": {"auth": {"selectedType": "oauth-personal"}}}`, ""},
	} {
		profile, home := c.runtime.Profile(), t.TempDir()
		t.Setenv(profile.Home.Variable, "")
		if path := write(t, home, c.file, c.text); c.want != "" {
			c.want += " in " + path
		}
		require.Equal(t, c.want, profile.StoredKey(home), c.text)
	}
}

func TestTheTestedVersionsAreThoseThatTheTestsInstall(t *testing.T) {
	script, err := os.ReadFile(filepath.Join("..", "..", "scripts", "install-agents.sh"))
	require.NoError(t, err)
	profiles := append(Profiles(), ACP.ProfileFor("opencode acp"), ACP.ProfileFor("/opt/bin/copilot"))
	require.Empty(t, ACP.ProfileFor("npx opencode-ai acp").Tested, "npx would give its own version")
	for _, p := range slices.DeleteFunc(profiles, func(p Profile) bool { return p.Tested == "" }) {
		require.Contains(t, string(script), p.Package+" "+string(p.Tested)+" ")
	}
}

func TestVersionsAreComparedAsNumbers(t *testing.T) {
	version, err := VersionOf(t.Context(), codexCLI.program(t), []string{"HOME=" + t.TempDir()})
	require.NoError(t, err)
	require.Equal(t, codexProfile.Tested, version)
	require.False(t, version.Before(version))
	require.True(t, Version("0.99.9").Before(version))
	require.False(t, Version("1.0.0").Before(version))

	_, err = VersionOf(t.Context(), write(t, t.TempDir(), "wrapper", "#!/bin/sh\necho hello"), nil)
	require.ErrorContains(t, err, "gave no version")
}
