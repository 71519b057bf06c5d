# Written by `ry deploy render`, which replaces it.
# It listens on its pod's loopback: kubectl -n railyard-team port-forward deploy/dashboard 8080
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dashboard
spec:
  replicas: 1
  selector:
    matchLabels: {app: dashboard}
  template:
    metadata:
      labels: {app: dashboard}
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      serviceAccountName: dashboard
      containers:
        - name: railyard
          image: "railyard:latest"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          args: [ry, web, --port=8080]
          envFrom:
            - secretRef: {name: dolt}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          readinessProbe: &health
            exec: {command: [curl, -fsS, "http://127.0.0.1:8080/healthz"]}
            timeoutSeconds: 10
          livenessProbe: *health
          volumeMounts:
            - {name: config, mountPath: /etc/railyard, readOnly: true}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: home, mountPath: /home/railyard}
      volumes:
        - {name: config, configMap: {name: config}}
        - {name: home, emptyDir: {}}
        - name: secrets
          projected:
            sources:
              - secret: {name: dolt-tls, items: [{key: dolt.crt, path: dolt.crt}]}
              - secret: {name: git}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: dashboard
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: scale
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments/scale], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: dashboard-scales
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scale}
subjects: [{kind: ServiceAccount, name: dashboard}]
