# Written by `ry deploy render`, which replaces it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: "railyard-team"
resources:
  - kubernetes/namespace.yaml
  - kubernetes/dolt.yaml
  - kubernetes/yardmaster.yaml
  - kubernetes/dashboard.yaml
  - kubernetes/engines.yaml

configMapGenerator:
  - name: config
    files: [config/railyard.yaml]
    # Railyard reloads its config, so an edit need not replace the pods.
    options: {disableNameSuffixHash: true}

secretGenerator:
  - {name: dolt, envs: [secrets/dolt.env]}
  - {name: dolt-tls, files: [secrets/dolt.crt, secrets/dolt.key]}
  - {name: agent, envs: [secrets/agent.env]}
  - {name: github, envs: [secrets/github.env]}
  - {name: git, files: [secrets/git-credentials]}
