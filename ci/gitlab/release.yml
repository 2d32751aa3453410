# Cuts a release on GitLab, from a schedule or the "Run pipeline" page. Include it in .gitlab-ci.yml,
# and set the variables that docs/pipelines.md lists.
variables:
  RELEASE_VERSIONS:
    description: Kubernetes versions, separated by spaces. Empty means the newest patch of every supported minor.
    value: ""

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"

plan:
  stage: build
  image: golang:1.26
  before_script:
    - apt-get update && apt-get install -y jq
  script:
    # Every job uses this one binary, so all cells have the same catalog and compressors.
    - CGO_ENABLED=0 GOTOOLCHAIN=auto go build -o plan/kubeparcel ./cmd/kubeparcel
    - ci/pipeline.sh plan gitlab >plan/cells.yml
  artifacts:
    paths: [plan/]

release:
  stage: deploy
  # Two releases must not publish at once.
  resource_group: release
  variables:
    PLAN_PIPELINE: $CI_PIPELINE_ID
  trigger:
    strategy: depend
    include:
      - {artifact: plan/cells.yml, job: plan}
      - local: ci/gitlab/child.yml
