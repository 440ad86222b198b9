{{- $name := include "consistency.name" . }}
{{- $sqlite := eq .Values.store "sqlite" }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.tlsSecret) }}
{{- if and $sqlite (gt (int .Values.replicas) 1) }}
{{- fail "SQLite takes one replica: each would have a budget of its own. For more, set store=postgres." }}
{{- end }}
# A StatefulSet, so that two pods never share an SQLite file, and a new pod carries on the counters of its name.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "consistency.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ .Values.replicas }}
  # In order, a pod that a bad setting keeps from starting would hold up the upgrade that corrects it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "consistency.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "consistency.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ include "consistency.config" . | sha256sum | quote }}
        checksum/secrets: {{ toJson .Values.secrets | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      # Kubernetes would make variables of every Service's name, and those that start with
      # OTEL_CONSISTENCY_ are read as options.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: processor
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve]
          envFrom:
            - secretRef:
                name: {{ include "consistency.secret" . | quote }}
          env:
            - {name: OTEL_CONSISTENCY_CONFIG, value: /etc/otel-consistency/config.json}
            {{- if not $sqlite }}
            # Named, so that a Secret without it stops the pod. Else each replica would fall back on SQLite.
            - name: OTEL_CONSISTENCY_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: {{ include "consistency.secret" . | quote }}
                  key: OTEL_CONSISTENCY_DATABASE_URL
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: otlp-grpc, containerPort: 4317}
            - {name: otlp-http, containerPort: 4318}
            - {name: web, containerPort: 9464}
          # A large store can take minutes to reach a new release's format.
          startupProbe:
            httpGet: {path: /healthz, port: web, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          # Not /readyz: a restart does not bring a database back.
          livenessProbe:
            httpGet: {path: /healthz, port: web, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: web, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/otel-consistency, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.tlsSecret }}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        - name: data
          {{- if and $sqlite .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default $name | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.tlsSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
