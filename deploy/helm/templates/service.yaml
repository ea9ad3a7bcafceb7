apiVersion: v1
kind: Service
metadata:
  {{- include "whosent.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "whosent.selector" . | nindent 4 }}
  # Only the server that relays an MCP call can pass its cancellation on.
  sessionAffinity: ClientIP
  ports:
    - name: http
      port: 7380
      targetPort: http
