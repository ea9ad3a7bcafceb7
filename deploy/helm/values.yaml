# Build the image from deploy/Containerfile, and push it to a registry of yours.
image:
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullSecrets: []

replicas: 2

# Where people reach the servers, such as https://whosent.example.com. Tokens name it, so they end when it changes.
publicUrl: ""

# The networks of your ingress controller. Without them, everyone has its address, and shares one limit on sign-ins.
trustedProxies: []

database:
  # A Secret of yours that holds the postgres:// URL under this key.
  secretName: ""
  secretKey: url

# The keys and the journal, which all servers share. The volume must support file locks. The database does not open
# without it, so back it up apart from the database. Uninstalling the chart leaves it in place.
data:
  # A claim of yours, in place of a new one.
  existingClaim: ""
  storageClassName: ""
  size: 1Gi

ingress:
  enabled: false
  className: ""
  # Keep each client on one server, and let exports and the gateway stream. The names depend on your controller.
  annotations: {}
  tlsSecretName: ""

metrics:
  # A Secret of yours that holds a bearer token under this key. With it, /metrics is served on port 7382.
  secretName: ""
  secretKey: token

logLevel: warn

resources:
  requests:
    cpu: 500m
    memory: 512Mi
  limits:
    memory: 2Gi

nodeSelector: {}
tolerations: []
affinity: {}
