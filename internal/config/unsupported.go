package config

import (
	"railyard/internal/yamlfile"
)

// unsupported lists the settings that the format has but this version cannot
// honour, each with what to do instead. To ignore one would be to mislead.
var unsupported = []struct{ key, value, instead string }{
	{"merge.mode", "pr", "use push or manual"},
}

func (k *checker) supported(at yamlfile.Value, key, value string) {
	for _, u := range unsupported {
		if u.key == key && u.value == value {
			k.fail(at, "%s %s is not supported by this version of Railyard; %s", key, value, u.instead)
		}
	}
}

func (k *checker) features() {
	k.supported(k.root.Key("merge").Key("mode"), "merge.mode", string(k.Merge.Mode))
}
