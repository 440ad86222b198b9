{{- $persistence := .Values.persistence }}
{{- if and (eq .Values.store "sqlite") $persistence.enabled (not $persistence.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "consistency.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "consistency.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote $persistence.size }}
{{- end }}
