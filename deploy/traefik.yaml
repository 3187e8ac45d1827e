# The balancer's static configuration. Its routes are in traefik-routes.yaml.
entryPoints:
  grpc:
    address: ":50051"
    transport:
      respondingTimeouts:
        # The default of a minute would cut every watch.
        readTimeout: 0
  web:
    address: ":8080"
providers:
  file:
    filename: /etc/traefik/routes.yaml
global:
  checkNewVersion: false
  sendAnonymousUsage: false
