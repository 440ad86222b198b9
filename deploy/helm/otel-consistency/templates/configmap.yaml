apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "consistency.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "consistency.labels" . | nindent 4 }}
data:
  config.json: | {{- include "consistency.config" . | nindent 4 }}
