# Written by `ry deploy render`, which replaces it.
apiVersion: v1
kind: Namespace
metadata:
  name: "railyard-team"
  labels: {pod-security.kubernetes.io/enforce: restricted}
