package yard

import "railyard/internal/vault"

// Vault holds the yard's secrets.
func (y *Yard) Vault() vault.Vault {
	return vault.Vault{Dir: y.Path("vault"), KeyFile: vault.KeyFile()}
}
