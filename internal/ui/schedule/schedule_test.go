package schedule

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCronGetsOnlyIntervalsThatItCanKeep(t *testing.T) {
	for every, want := range map[time.Duration]string{
		time.Minute: "*/1 * * * *", 20 * time.Minute: "*/20 * * * *", time.Hour: "0 */1 * * *", 24 * time.Hour: "0 0 * * *",
		7 * time.Minute: "", 90 * time.Minute: "", 5 * time.Hour: "", 48 * time.Hour: "",
	} {
		got, err := cronTimes(every)
		require.Equal(t, want, got, every)
		require.Equal(t, want == "", err != nil, every)
	}
}

func TestAJobThatCannotBeWrittenDownIsRefused(t *testing.T) {
	for fault, j := range map[string]Job{
		"whole minutes":  {Every: 90 * time.Second},
		"divides":        {Every: 7 * time.Minute},
		"line break":     {Every: time.Minute, Argv: []string{"/a\n* * * * * b"}},
		"a shorter PATH": {Every: time.Minute, Env: []Variable{{"PATH", strings.Repeat("/bin:", 200)}}},
	} {
		_, err := Cron.Plan(j)
		require.ErrorContains(t, err, fault)
	}
}

func TestSystemdExpandsNothingInACommand(t *testing.T) {
	require.Equal(t, `"/a b/$${HOME}/%%h/\"\\"`, systemdArgument(`/a b/${HOME}/%h/"\`))
}

func TestAMachineWithoutASchedulerHasNoJobToRemove(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	had, err := Remove(t.Context(), "railyard-test")
	require.NoError(t, err)
	require.Empty(t, had)
}
