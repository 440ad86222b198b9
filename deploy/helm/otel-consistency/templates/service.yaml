apiVersion: v1
kind: Service
metadata:
  name: {{ include "consistency.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "consistency.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "consistency.selector" . | nindent 4 }}
  ports:
    - {name: otlp-grpc, port: 4317, targetPort: otlp-grpc}
    - {name: otlp-http, port: 4318, targetPort: otlp-http}
    - {name: web, port: 9464, targetPort: web}
