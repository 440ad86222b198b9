{{- $monitor := .Values.serviceMonitor }}
{{- if $monitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "consistency.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "consistency.labels" . | fromYaml) $monitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "consistency.selector" . | nindent 6 }}
  endpoints:
    - port: web
      path: /metrics
      interval: {{ $monitor.interval }}
      # The operator sets an `endpoint` label of its own, which would displace ours.
      honorLabels: true
      {{- if .Values.tlsSecret }}
      scheme: https
      tlsConfig: {{- toYaml $monitor.tlsConfig | nindent 8 }}
      {{- end }}
{{- end }}
