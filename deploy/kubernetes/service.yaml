# Headless, because a cluster IP balances connections and gRPC keeps one open for all its calls.
# Point a gRPC-aware gateway at this, or have clients balance over its addresses.
apiVersion: v1
kind: Service
metadata:
  name: cardtable
spec:
  clusterIP: None
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: kubernetes.io/h2c
    - name: http
      port: 8080
      targetPort: http
