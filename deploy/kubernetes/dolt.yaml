# Written by `ry deploy render`, which replaces it.
apiVersion: v1
kind: Service
metadata:
  name: dolt
spec:
  selector: {app: dolt}
  ports: [{name: mysql, port: 3306}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: dolt
spec:
  replicas: 1
  serviceName: dolt
  selector:
    matchLabels: {app: dolt}
  template:
    metadata:
      labels: {app: dolt}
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
        - name: dolt
          image: "railyard:latest"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          args: [ry-dolt, --dir=/data/dolt, --host=0.0.0.0, --port=3306, --idle=0, --tls-cert=/secrets/dolt.crt, --tls-key=/secrets/dolt.key]
          envFrom:
            - secretRef: {name: dolt}
          ports: [{containerPort: 3306}]
          resources:
            requests: {cpu: "1", memory: 1536Mi}
          startupProbe:
            tcpSocket: {port: 3306}
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            tcpSocket: {port: 3306}
          livenessProbe:
            tcpSocket: {port: 3306}
            periodSeconds: 30
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tls, mountPath: /secrets, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: dolt-tls}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
