# Each call, not each connection, goes to the next healthy instance. No affinity is needed.
http:
  routers:
    cardtable:
      rule: PathPrefix(`/`)
      service: cardtable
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
