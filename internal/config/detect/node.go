package detect

import (
	"encoding/json"
	"slices"
	"strings"
)

type packageJSON struct {
	Scripts         scripts
	Dependencies    map[string]string
	DevDependencies map[string]string
	Workspaces      json.RawMessage
	PackageManager  string
}

func (m packageJSON) needs(name string) bool {
	return m.Dependencies[name] != "" || m.DevDependencies[name] != ""
}

func nodeProject(t tree) project {
	var manifest packageJSON
	// What cannot be read counts as absent, which ends in a note about tests.
	_ = json.Unmarshal([]byte(t.read("package.json")), &manifest)

	tool := nodeToolFor(t, manifest.PackageManager)
	p := project{language: "javascript", setup: tool.install, litter: "node_modules"}
	p.workspace = manifest.Workspaces != nil || t.has("pnpm-workspace.yaml")
	switch {
	case manifest.needs("react"):
		p.language = "react"
	case manifest.needs("typescript") || t.has("tsconfig.json"):
		p.language = "typescript"
	}
	hasTestFiles := t.holds("*.test.*", "*.spec.*") || strings.Contains(strings.Join(t.files, "\n"), "__tests__/")
	steps := manifest.Scripts.pipelineOf(t, p.workspace)
	var test []string
	switch {
	case isRealTest(manifest.Scripts["test"], hasTestFiles):
		test = []string{tool.test}
	case slices.ContainsFunc(steps.test, func(name string) bool { return name != "test" }):
		test = tool.runAll(steps.test)
	case p.workspace && hasTestFiles:
		test = []string{tool.testAll}
	}
	if test != nil {
		p.test = chain(append(tool.runAll(manifest.Scripts.beforeTests(steps.build)), test...)...)
	}
	p.check = chain(tool.runAll(slices.Concat(steps.build, steps.lint))...)
	if !p.workspace && len(manifest.Dependencies)+len(manifest.DevDependencies) == 0 {
		p.setup, p.litter = "", ""
	}
	return p
}

// isRealTest rules out the scripts that can only fail: the one `npm init`
// writes, and a runner that has nothing to run.
func isRealTest(script string, hasTestFiles bool) bool {
	switch script {
	case "jest", "vitest", "vitest run", "react-scripts test":
		return hasTestFiles
	}
	return script != "" && !strings.Contains(script, "no test specified")
}

// nodeTool holds a package manager's commands. None of them changes the lockfile.
type nodeTool struct{ install, test, testAll string }

// runAll returns the command for each script.
func (n nodeTool) runAll(scripts []string) (commands []string) {
	program, _, _ := strings.Cut(n.test, " ")
	for _, script := range scripts {
		commands = append(commands, program+" run "+script)
	}
	return commands
}

func nodeToolFor(t tree, declared string) nodeTool {
	const npmAll = "npm test --workspaces --if-present"
	switch {
	case t.has("pnpm-lock.yaml"):
		return nodeTool{"pnpm install --frozen-lockfile", "pnpm test", "pnpm -r test"}
	case t.has("yarn.lock") && (t.has(".yarnrc.yml") || strings.HasPrefix(declared, "yarn@") && !strings.HasPrefix(declared, "yarn@1.")):
		return nodeTool{"yarn install --immutable", "yarn test", "yarn workspaces foreach --all run test"}
	case t.has("yarn.lock"):
		return nodeTool{"yarn install --frozen-lockfile", "yarn test", npmAll}
	case t.has("bun.lock", "bun.lockb"):
		return nodeTool{"bun install --frozen-lockfile", "bun run test", "bun run --filter '*' test"}
	case t.has("package-lock.json", "npm-shrinkwrap.json"):
		return nodeTool{"npm ci", "npm test", npmAll}
	case t.has("pnpm-workspace.yaml") || strings.HasPrefix(declared, "pnpm@"):
		return nodeTool{"pnpm install --no-lockfile", "pnpm test", "pnpm -r test"}
	}
	return nodeTool{"npm install --no-package-lock", "npm test", npmAll}
}
