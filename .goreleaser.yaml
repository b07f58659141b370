version: 2
project_name: ecluse

before:
  hooks: [packaging/completions.sh]

builds:
  - main: ./cmd/ecluse
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    goos: [linux, darwin]
    goarch: [amd64, arm64]

archives:
  - files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - ecluse.schema.json
      - completions/*
      - docs/*
      - examples/*/README.md
      - examples/*/ecluse.yaml
      - examples/*/*.sh
      - packaging/ecluse.service

nfpms:
  - formats: [deb]
    description: Runs hooks through durable queues that keep to a provider's quota
    homepage: https://github.com/ecluse/ecluse
    maintainer: Ecluse maintainers <maintainers@users.noreply.ecluse.example>
    license: MIT
    section: utils
    dependencies: [git (>= 1:2.31), ca-certificates, passwd]
    contents:
      - {src: packaging/ecluse.service, dst: /usr/lib/systemd/system/ecluse.service}
      - {src: packaging/ecluse.yaml, dst: /etc/ecluse/main.yaml, type: config|noreplace}
      - {src: packaging/environment, dst: /etc/default/ecluse, type: config|noreplace, file_info: {mode: 0600}}
      - {src: ecluse.schema.json, dst: /usr/share/ecluse/ecluse.schema.json}
      - {src: LICENSE, dst: /usr/share/doc/ecluse/copyright}
      - {src: completions/ecluse.bash, dst: /usr/share/bash-completion/completions/ecluse}
      - {src: completions/ecluse.zsh, dst: /usr/share/zsh/vendor-completions/_ecluse}
      - {src: completions/ecluse.fish, dst: /usr/share/fish/vendor_completions.d/ecluse.fish}
    scripts:
      postinstall: packaging/postinstall.sh
      preremove: packaging/preremove.sh
      postremove: packaging/postremove.sh

changelog:
  disable: true
