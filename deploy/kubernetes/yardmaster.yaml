# Written by `ry deploy render`, which replaces it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: yardmaster
spec:
  replicas: 2
  selector:
    matchLabels: {app: yardmaster}
  template:
    metadata:
      labels: {app: yardmaster}
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      containers:
        - name: railyard
          image: "railyard:latest"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          args: [ry, yardmaster, --standby]
          envFrom:
            - secretRef: {name: dolt}
            - secretRef: {name: agent}
            - secretRef: {name: github}
          resources:
            requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 2Gi}
          startupProbe:
            exec: {command: [test, -e, /tmp/alive]}
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            exec: {command: [test, -e, /tmp/alive]}
          livenessProbe:
            exec: {command: [sh, -c, "find /tmp/alive -mmin -3 | grep -q ."]}
            periodSeconds: 30
            timeoutSeconds: 10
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
