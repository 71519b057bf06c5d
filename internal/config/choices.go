package config

// Billing says which account pays for an agent's runs.
type Billing string

// The ways to pay. BillingSubscription withholds the API key from the agent.
const (
	BillingAuto         Billing = "auto"
	BillingSubscription Billing = "subscription"
	BillingAPI          Billing = "api"
)

// Choices lists the values that a file may give.
func (Billing) Choices() []string { return names(BillingAuto, BillingSubscription, BillingAPI) }

// Role is the job that an agent is started for.
type Role string

// The roles.
const (
	RoleDispatch   Role = "dispatch"
	RoleSupervisor Role = "supervisor"
	RoleResearcher Role = "researcher"
	RolePlanner    Role = "planner"
	RoleDeveloper  Role = "developer"
	RoleReviewer   Role = "reviewer"
)

// Choices lists the values that a file may give.
func (Role) Choices() []string {
	return names(RoleDispatch, RoleSupervisor, RoleResearcher, RolePlanner, RoleDeveloper, RoleReviewer)
}

// MergeMode is the way that finished work reaches the base branch.
type MergeMode string

// The merge modes.
const (
	ModePush   MergeMode = "push"
	ModeManual MergeMode = "manual"
	ModePR     MergeMode = "pr"
)

// Choices lists the values that a file may give.
func (MergeMode) Choices() []string { return names(ModePush, ModeManual, ModePR) }

// MergeMethod is the shape that a landing has in the base's history.
type MergeMethod string

// The merge methods.
const (
	MethodMerge  MergeMethod = "merge"  // a merge commit, with the agent's commits behind it
	MethodSquash MergeMethod = "squash" // one ordinary commit
)

// Choices lists the values that a file may give.
func (MergeMethod) Choices() []string { return names(MethodMerge, MethodSquash) }

// Orchestrator is what keeps a started yard's processes running.
type Orchestrator string

// The orchestrators.
const (
	Tmux       Orchestrator = "tmux"
	Kubernetes Orchestrator = "kubernetes"
)

// Choices lists the values that a file may give.
func (Orchestrator) Choices() []string { return names(Tmux, Kubernetes) }

func names[T ~string](values ...T) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = string(v)
	}
	return out
}
