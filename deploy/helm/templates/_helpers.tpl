{{- define "whosent.selector" -}}
app.kubernetes.io/name: whosent
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "whosent.metadata" -}}
name: {{ .Release.Name | quote }}
labels:
  {{- include "whosent.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
