package agent

import (
	"os"
	"slices"
	"strings"
)

// shellWords start a line that the shell handles itself.
var shellWords = []string{
	"", "!", ".", ":", "[", "[[", "{", "alias", "case", "cd", "command", "echo", "eval", "exit", "export", "for", "function",
	"if", "printf", "read", "set", "source", "test", "time", "trap", "ulimit", "umask", "unset", "until", "wait", "while",
}

// firstWord finds the program that a shell line starts, unexpanded. It
// answers "sh" where only the shell could tell.
func firstWord(text string) string {
	for {
		word, rest := nextWord(strings.TrimSpace(text))
		name, _, assigns := strings.Cut(word, "=")
		switch {
		case assigns && name == "PATH", strings.ContainsAny(word, "`\\*?#"), strings.HasPrefix(rest, "("):
			return shell
		case word == "exec", assigns && !strings.Contains(name, "/"):
			text = rest
		case slices.Contains(shellWords, word), len(word) == 1 && strings.IndexAny(rest, "<>") == 0:
			return shell
		default:
			return word
		}
	}
}

// nextWord splits off one word and removes its quotes.
func nextWord(text string) (word, rest string) {
	var b strings.Builder
	var quote rune
	for i, c := range text {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && strings.ContainsRune(" \t\n;&|<>()", c):
			return b.String(), text[i:]
		default:
			b.WriteRune(c)
		}
	}
	return b.String(), ""
}

func expand(word string, env []string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		word = "$HOME/" + rest
	}
	return os.Expand(word, func(name string) string {
		for _, setting := range slices.Backward(env) {
			if value, ok := strings.CutPrefix(setting, name+"="); ok {
				return value
			}
		}
		return ""
	})
}
