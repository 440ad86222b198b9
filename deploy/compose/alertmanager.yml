# Alerts show at http://localhost:9093. To be told of them, give the receiver a webhook, a pager or a chat room.
route:
  receiver: team
  group_by: [alertname, service_name, agent, model]
  group_wait: 10s

receivers:
  - name: team
