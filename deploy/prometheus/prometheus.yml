global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # Workers need no exporter: the API reads their figures from the database.
  - job_name: wavemill
    static_configs:
      - targets: ["api:8000"]
