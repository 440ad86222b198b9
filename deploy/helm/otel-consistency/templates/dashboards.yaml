{{- $dashboards := .Values.dashboards }}
{{- if $dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
{{- $json := $.Files.Get $path }}
{{- with $dashboards.inspectorUrl }}
{{- $json = replace "http://localhost:9464" (trimSuffix "/" .) $json }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "consistency.name" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (include "consistency.labels" $ | fromYaml) $dashboards.labels | toYaml | nindent 4 }}
  annotations: {{- toYaml $dashboards.annotations | nindent 4 }}
data:
  # The sidecar puts all files in one folder, so the name says whose it is.
  otel-consistency-{{ base $path }}: | {{- $json | nindent 4 }}
{{- else }}
{{- fail "files/dashboards must link to the dashboards. Clone with core.symlinks=true." }}
{{- end }}
{{- end }}
