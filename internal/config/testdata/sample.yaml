timezone: Europe/Paris

repos:
  app:
    url: https://git.example.com/app.git
    token: ${GIT_TOKEN}
    webhook_secret: 0123456
  site:
    url: ../site
    poll: 0s

queues:
  model:
    concurrency: 8
    rate: [500/1m, 10000/1d]
    budget: 200000/1m
    per_key: {concurrency: 1, min_delay: 1.5s}
    adaptive: false
    retry: {attempts: 5, base: 1m, on_exit: 7}
    upstream:
      url: https://api.example.com/v1
      headers:
        authorization: Bearer ${API_KEY}

hooks:
  reindex:
    on:
      push: {repos: [app], branches: [main, "release/*"], paths: ["docs/**", "!**/*.png"]}
    queue: model
    run: ./reindex.sh ${ECLUSE_COMMIT}
    env:
      KEY: ${API_KEY}
      KEPT: $${HOME}
    checkout: true
    timeout: 10m
    retry: {attempts: 1}
    on_failure: mail
  upload:
    on:
      schedule: {every: 1 day, start: 2027-01-04 09:00, commits: {repo: site}}
    http:
      url: https://example.com/files/{{.job}}
      method: put
      body_file: "{{.input.name}}"
      body_dir: out
  mail:
    on: alert
    notify:
      email:
        from: ecluse@example.com
        to: a@example.com, b@example.com
        smtp:
          host: smtp.example.com
          port: 465
          username: ecluse
          password: ${SMTP_PASSWORD}
