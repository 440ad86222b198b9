apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 5s
      exemplarTraceIdDestinations:
        # `$$` keeps Grafana from reading this as a variable of its environment.
        - name: trace_id
          url: http://localhost:9464/traces/$${__value.raw}
          urlDisplayLabel: Open in the inspector
