# No image is published. Build deploy/Dockerfile and push it to a registry of your own.
image:
  repository: otel-consistency
  tag: ""  # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []  # Names of Secrets.

# sqlite: one replica, on a volume. postgres: any number, sharing the database in secrets.databaseUrl.
store: sqlite
replicas: 1

# Options of `serve`, as in its config file: replay_url, tokens_per_hour, endpoints and so on.
# They go into a ConfigMap, so keep keys and headers in `secrets`. The chart sets listeners, store and TLS.
settings: {}

secrets:
  # A Secret of your own, in place of the rest of this section. Its keys become variables. It must have
  # OTEL_CONSISTENCY_INGEST_TOKEN and OTEL_CONSISTENCY_READ_TOKEN, and for postgres OTEL_CONSISTENCY_DATABASE_URL.
  existing: ""
  # A token that is left empty is made up at install and kept at upgrades. Tools that only render the chart,
  # such as Argo CD, would make up a new one each time: give them `existing`.
  ingestToken: ""
  readToken: ""
  # For people who may view the inspector and not act in it. Empty is none.
  viewToken: ""
  openaiApiKey: ""
  databaseUrl: ""
  extra: {}  # More variables, such as an endpoint's key_variable.

# A kubernetes.io/tls Secret. Turns on TLS on every port. It is read at start.
tlsSecret: ""

# For sqlite. The claim holds prompts, and outlives `helm uninstall`. Use block storage, not NFS.
persistence:
  enabled: true
  existingClaim: ""
  storageClass: ""
  size: 15Gi  # Above the max_store_bytes setting, which is 10 GiB by default.

service:
  type: ClusterIP
  annotations: {}

resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits: {cpu: "2", memory: 1Gi}

# Stopping takes up to 25 s: requests and paid replays under way may finish, and results are sent.
terminationGracePeriodSeconds: 40

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
  tlsConfig: {}  # With tlsSecret: serverName and ca.

prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for each dashboard, for Grafana's sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
  annotations: {}
  inspectorUrl: ""  # Where a browser reaches the inspector, for alerts too. Default: a port-forward to localhost.

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
