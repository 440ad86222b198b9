{{/* Short enough for the labels that a StatefulSet derives from it. */}}
{{- define "consistency.name" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "consistency.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "consistency.labels" -}}
{{ include "consistency.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{- define "consistency.secret" -}}
{{ .Values.secrets.existing | default (include "consistency.name" .) }}
{{- end }}

{{/* The config file. It is JSON, since Helm's YAML would write a million as 1e+06. */}}
{{- define "consistency.config" -}}
{{- $name := include "consistency.name" . -}}
{{- $inNamespace := printf "%s.%s" $name .Release.Namespace -}}
{{- $hosts := list $name $inNamespace (printf "%s.svc" $inNamespace) (printf "%s.svc.cluster.local" $inNamespace) -}}
{{- with .Values.dashboards.inspectorUrl -}}
  {{- $hosts = append $hosts (urlParse .).hostname -}}
{{- end -}}
{{- $config := dict -}}
{{- range $option, $value := .Values.settings -}}
  {{- $_ := set $config (replace "-" "_" $option) $value -}}
{{- end -}}
{{- range list "http" "otlp_http" "otlp_grpc" "data_dir" "database_url" "ingest_token" "read_token" "view_token" "tls_cert" "tls_key" "replica_name" -}}
  {{- if hasKey $config . -}}
    {{- fail (printf "settings.%s is the chart's to set. Take it out, and see store, secrets and tlsSecret." .) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $config "allowed_hosts" (concat $hosts (toStrings ($config.allowed_hosts | default list))) -}}
{{- if .Values.tlsSecret -}}
  {{- $_ := merge $config (dict "tls_cert" "/etc/tls/tls.crt" "tls_key" "/etc/tls/tls.key") -}}
{{- end -}}
{{- toPrettyJson $config -}}
{{- end }}
