# The child pipeline, apart from its build jobs, which `kubeparcel matrix --ci gitlab` writes.
stages: [prepare, build, install-test, stage, verify, promote]

variables:
  KUBEPARCEL_BUILD_FLAGS: --lock dist/locks/$KUBEPARCEL_CELL.json $RELEASE_BUILD_FLAGS

default:
  image: debian:13
  before_script:
    - apt-get update && apt-get install -y ca-certificates jq
    - export PATH="$PWD/plan:$PATH"

# Fetches the parent's artifacts once. A job gets those of every earlier stage, which also merges the cells' dist/.
prepare:
  stage: prepare
  needs:
    - {pipeline: $PLAN_PIPELINE, job: plan}
  script:
    - kubeparcel --version
  artifacts:
    paths: [plan/]

.unless-empty:
  rules:
    - if: $KUBEPARCEL_CELLS != "0"

install-test deb:
  extends: .unless-empty
  stage: install-test
  script:
    - ci/install-test.sh deb

install-test rpm:
  extends: .unless-empty
  stage: install-test
  image: almalinux:9
  before_script: []
  script:
    - ci/install-test.sh rpm

# Scope the key and the store's credentials to the environments, so that build jobs never see them.
publish to staging:
  extends: .unless-empty
  stage: stage
  environment: staging
  script:
    - ci/pipeline.sh stage

verify:
  extends: .unless-empty
  stage: verify
  environment: {name: staging, action: verify}
  dependencies: [prepare]
  script:
    - ci/pipeline.sh verify

promote:
  extends: .unless-empty
  stage: promote
  environment: production
  dependencies: [prepare]
  script:
    - ci/pipeline.sh promote
