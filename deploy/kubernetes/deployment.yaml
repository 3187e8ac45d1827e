apiVersion: apps/v1
kind: Deployment
metadata:
  name: cardtable
spec:
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
    spec:
      # The drain delay, 12 s for calls in flight, and 2 s for bots.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Kubernetes would otherwise set CARDTABLE_PORT to the Service's address.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: cardtable
      containers:
        - name: cardtable
          image: cardtable
          env:
            - name: CARDTABLE_REDIS
              valueFrom:
                secretKeyRef:
                  name: cardtable
                  key: redis-url
            - name: CARDTABLE_DATABASE
              valueFrom:
                secretKeyRef:
                  name: cardtable
                  key: database-url
            - name: CARDTABLE_API_KEYS
              value: /etc/cardtable/api-keys
            - name: CARDTABLE_METRICS_PORT
              value: "9100"
            - name: CARDTABLE_DRAIN_DELAY
              value: 5s
            # A gRPC client looks for new pods only when a connection ends.
            - name: CARDTABLE_MAX_CONNECTION_AGE
              value: 1m
            # The default counts the node's cores, not the pod's share of them.
            - name: CARDTABLE_SEARCH_THREADS
              value: "2"
            # One gateway or ingress in front. Make it 0 if clients reach the pods directly.
            - name: CARDTABLE_TRUSTED_PROXIES
              value: "1"
          ports:
            - name: grpc
              containerPort: 50051
            - name: http
              containerPort: 8080
            - name: metrics
              containerPort: 9100
          # Liveness does not follow the store: restarting every pod would not bring Redis back.
          startupProbe:
            grpc:
              port: 50051
              service: liveness
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            grpc:
              port: 50051
              service: liveness
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: keys
              mountPath: /etc/cardtable
              readOnly: true
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
        - name: keys
          secret:
            secretName: cardtable
            defaultMode: 0440
            items:
              - key: api-keys
                path: api-keys
