package workflow

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSubtasksAreReadHoweverTheyAreWritten(t *testing.T) {
	for _, plan := range []string{
		"## Overview\nx\n## Subtasks\n1. Model\n2. Page\n## Risks\n1. None",
		"# OVERVIEW\r\n###### subtasks:\r\n1) Model\r\n   - detail\r\n1) Page\r\n",
		"Overview\n===\n\nSub-tasks\n---\n1. [ ] **Model**\n   more on it\n\n2. [x] Page",
		"## 1. **Overview**\n## 2. Subtasks (in order)\n### Back\n1. Model\n### Front\n2. Page",
		"## Overview\n## Subtasks\n### 1. Model\n1. detail\n### 2. Page\n```\n## Risks\n3. code\n```",
	} {
		steps, err := PlanDoc.Check(plan)
		require.NoError(t, err, plan)
		require.Equal(t, []string{"Model", "Page"}, steps, plan)
	}
}

func TestARefusalNamesWhatToMend(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		body, want string
	}{
		{ResearchDoc, "# task understanding\n# Relevant Code\nKey Findings", "lacks a section: Key Findings, Recommendations"},
		{PlanDoc, "# Overview\n```\n# Subtasks\n```", "lacks a section: Subtasks"},
		{PlanDoc, "# Overview\n# Subtasks\n- a bullet\n1.", "no numbered list"},
		{PlanDoc, "# Overview\n# Subtasks\n" + strings.Repeat("1. step\n", MaxSteps+1), "has 501 subtasks"},
		{Scratchpad, " \n", "is empty"},
		{QADoc, "\xff", "not valid UTF-8"},
	} {
		_, err := c.kind.Check(c.body)
		require.ErrorContains(t, err, c.want)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("## Overview\n## Subtasks\n1. Model\n### 2. Page\n")
	f.Fuzz(func(t *testing.T, body string) {
		steps, err := PlanDoc.Check(body)
		require.Equal(t, err == nil, len(steps) > 0)
		require.NotContains(t, steps, "")
	})
}
