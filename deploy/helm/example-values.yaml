image:
  repository: registry.example.com/whosent
publicUrl: https://whosent.example.com
trustedProxies: [10.0.0.0/8]
database:
  secretName: whosent-database
data:
  storageClassName: shared-files
ingress:
  enabled: true
  tlsSecretName: whosent-tls
metrics:
  secretName: whosent-metrics
