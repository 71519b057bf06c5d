# Written by `ry deploy render`, which replaces it.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: engine-backend
spec:
  replicas: 6
  selector:
    matchLabels: {app: engine-backend}
  template:
    metadata:
      labels: {app: engine-backend}
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 660
      containers:
        - name: railyard
          image: "railyard:latest"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          args: [ry, engine, start, --track=backend, --drain=10m0s]
          envFrom:
            - secretRef: {name: dolt}
            - secretRef: {name: agent}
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: engine-frontend
spec:
  replicas: 4
  selector:
    matchLabels: {app: engine-frontend}
  template:
    metadata:
      labels: {app: engine-frontend}
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 660
      containers:
        - name: railyard
          image: "railyard:latest"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          args: [ry, engine, start, --track=frontend, --drain=10m0s]
          envFrom:
            - secretRef: {name: dolt}
            - secretRef: {name: agent}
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
