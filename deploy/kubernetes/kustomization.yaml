# Make the secret, point `images` at your build, and then: kubectl apply -k deploy/kubernetes
#   kubectl create secret generic cardtable --from-file=api-keys=FILE \
#     --from-literal=redis-url=redis://... --from-literal=database-url=postgresql://...
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - scaling.yaml
labels:
  - pairs:
      app.kubernetes.io/name: cardtable
    includeSelectors: true
images:
  - name: cardtable
    newTag: 0.3.0
