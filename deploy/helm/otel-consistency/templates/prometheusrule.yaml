{{- if .Values.prometheusRule.enabled }}
{{- $text := .Files.Get "files/rules.yml" }}
{{- with .Values.dashboards.inspectorUrl }}
{{- $text = replace "http://localhost:9464" (trimSuffix "/" .) $text }}
{{- end }}
{{- $rules := fromYaml $text }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "consistency.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "consistency.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  groups: {{- required "files/rules.yml must link to the rules. Clone with core.symlinks=true." $rules.groups | toYaml | nindent 4 }}
{{- end }}
