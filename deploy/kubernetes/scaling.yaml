apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cardtable
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: cardtable
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cardtable
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: cardtable
