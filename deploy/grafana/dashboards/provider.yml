apiVersion: 1

providers:
  - name: Wavemill
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
