# The usage is one line, which lists every command and nothing else.
listed() { rail help | sed 's/^commands: //' | tr ' ' '\n' | sort; }
expect "$(ls cli/commands | sed 's/\.sh$//' | sort)" listed
