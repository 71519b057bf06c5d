package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/ui/cli"
)

func commandsPage(root *cobra.Command) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Commands\n\n<!-- Written by `make docs` from the commands' help. -->\n\n%s\n\n", root.Long)
	fmt.Fprintf(&out, "Every command takes these flags. With `--json`, a list is an array and a stream is one object a line.\n\n")
	fenced(&out, "text", root.PersistentFlags().FlagUsages())
	out.WriteString("| Area | Commands |\n|---|---|\n")
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range members(root, group) {
			links = append(links, fmt.Sprintf("[%s](#%s)", name(cmd), strings.ReplaceAll(cmd.CommandPath(), " ", "-")))
		}
		fmt.Fprintf(&out, "| %s | %s |\n", group.ID, strings.Join(links, ", "))
	}
	out.WriteString("\n")
	for _, group := range root.Groups() {
		fmt.Fprintf(&out, "## %s\n\n", group.ID)
		for _, cmd := range members(root, group) {
			describe(&out, cmd)
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// members lists the commands of a group that do something, as opposed to holding others.
func members(root *cobra.Command, group *cobra.Group) (found []*cobra.Command) {
	for _, cmd := range root.Commands() {
		if cmd.GroupID == group.ID {
			found = append(found, leaves(cmd)...)
		}
	}
	return found
}

func leaves(cmd *cobra.Command) (found []*cobra.Command) {
	if !cli.OnlyHolds(cmd) {
		found = append(found, cmd)
	}
	for _, sub := range cmd.Commands() {
		found = append(found, leaves(sub)...)
	}
	return found
}

func name(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
}

func describe(out *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(out, "### %s\n\n", cmd.CommandPath())
	if cmd.Long == "" {
		fmt.Fprintf(out, "%s.\n\n", cmd.Short)
	}
	for paragraph := range strings.SplitSeq(cmd.Long, "\n\n") {
		if strings.HasPrefix(paragraph, "  ") {
			fenced(out, "yaml", paragraph)
		} else if paragraph != "" {
			fmt.Fprintf(out, "%s\n\n", paragraph)
		}
	}
	fenced(out, "text", cmd.Parent().CommandPath()+" "+cmd.Use+"\n"+cmd.LocalFlags().FlagUsages())
	fenced(out, "sh", cmd.Example)
}

// fenced writes a code block, less the indent that help text gives it.
func fenced(out *strings.Builder, language, text string) {
	if strings.HasPrefix(text, "  ") {
		text = strings.ReplaceAll(text[2:], "\n  ", "\n")
	}
	fmt.Fprintf(out, "```%s\n%s\n```\n\n", language, strings.TrimRight(text, "\n"))
}
