{{- $secrets := .Values.secrets }}
{{- if and $secrets.databaseUrl (ne .Values.store "postgres") }}
{{- fail "secrets.databaseUrl is for PostgreSQL. Set store=postgres, or take it out." }}
{{- end }}
{{- if not $secrets.existing }}
{{- $name := include "consistency.name" . }}
{{- $before := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "consistency.labels" . | nindent 4 }}
data:
  {{- range $key, $given := dict "OTEL_CONSISTENCY_INGEST_TOKEN" $secrets.ingestToken "OTEL_CONSISTENCY_READ_TOKEN" $secrets.readToken }}
  {{ $key }}: {{ $given | b64enc | default (get $before $key) | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
  {{- if eq .Values.store "postgres" }}
  OTEL_CONSISTENCY_DATABASE_URL: {{ required "store=postgres needs secrets.databaseUrl or secrets.existing." $secrets.databaseUrl | b64enc | quote }}
  {{- end }}
  {{- with $secrets.viewToken }}
  OTEL_CONSISTENCY_VIEW_TOKEN: {{ b64enc . | quote }}
  {{- end }}
  {{- with $secrets.openaiApiKey }}
  OPENAI_API_KEY: {{ b64enc . | quote }}
  {{- end }}
  {{- range $key, $value := $secrets.extra }}
  {{ quote $key }}: {{ b64enc $value | quote }}
  {{- end }}
{{- end }}
