# Each call, not each connection, goes to the next healthy instance. No affinity is needed.
http:
  routers:
    cardtable:
      rule: PathPrefix(`/`)
      entryPoints: [grpc]
      service: cardtable
    web:
      rule: PathPrefix(`/`)
      entryPoints: [web]
      service: web
  services:
    cardtable:
      loadBalancer:
        servers:
          - url: h2c://cardtable-1:50051
          - url: h2c://cardtable-2:50051
        healthCheck:
          mode: grpc
          interval: 1s
          timeout: 900ms
    web:
      loadBalancer:
        servers:
          - url: http://cardtable-1:8080
          - url: http://cardtable-2:8080
        healthCheck:
          path: /healthz
          interval: 1s
          timeout: 900ms
