apiVersion: 1
providers:
  - name: otel-consistency
    folder: Agent consistency
    type: file
    options:
      path: /etc/grafana/dashboards
