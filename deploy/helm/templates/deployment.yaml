apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "whosent.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # A new version migrates the database, and no old server may be running then.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "whosent.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "whosent.selector" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # A service named whosent would otherwise give the server variables that start with WHOSENT_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would make the key files readable by the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: whosent
          image: "{{ required "set image.repository to where you pushed the image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          env:
            - name: WHOSENT_DATABASE
              valueFrom:
                secretKeyRef:
                  name: {{ required "set database.secretName to a Secret with the postgres:// URL" .Values.database.secretName | quote }}
                  key: {{ quote .Values.database.secretKey }}
            - name: WHOSENT_PUBLIC_URL
              value: {{ required "set publicUrl to where people reach the servers" .Values.publicUrl | quote }}
            - name: WHOSENT_LOG_FORMAT
              value: json
            - name: WHOSENT_LOG_LEVEL
              value: {{ .Values.logLevel }}
            {{- with .Values.trustedProxies }}
            - name: WHOSENT_TRUSTED_PROXIES
              value: {{ join "," . | quote }}
            {{- end }}
            {{- if .Values.metrics.secretName }}
            - name: WHOSENT_METRICS_LISTEN
              value: 0.0.0.0:7382
            - name: WHOSENT_METRICS_TOKEN_FILE
              value: /run/secrets/metrics/{{ .Values.metrics.secretKey }}
            {{- end }}
          ports:
            - name: http
              containerPort: 7380
            {{- if .Values.metrics.secretName }}
            - name: metrics
              containerPort: 7382
            {{- end }}
          # A migration may read every log before the server answers. This allows it a day.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 5
            failureThreshold: 17280
          # It waits up to five seconds for the database.
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 6
          # A server recovers by itself when its database comes back, so this probe does not ask the database.
          livenessProbe:
            tcpSocket:
              port: http
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - name: data
              mountPath: /var/lib/whosent
            # For uploads.
            - name: temporary
              mountPath: /tmp
            {{- if .Values.metrics.secretName }}
            - name: metrics
              mountPath: /run/secrets/metrics
              readOnly: true
            {{- end }}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.data.existingClaim | default .Release.Name | quote }}
        - name: temporary
          emptyDir: {}
        {{- with .Values.metrics.secretName }}
        - name: metrics
          secret:
            secretName: {{ quote . }}
        {{- end }}
      {{- range $name, $value := pick .Values "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{ $name }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
